// An agent keeps track of what others believe, and so tells each of them only what is news.
import { defineScenario } from "incarna";
import { Door, Floor, Human, MoveTo, Wall } from "incarna/concepts";
import { believeWhatIsSaid, mindOf, tell } from "incarna/minds";

const locked = { locked: true };

export default defineScenario({
  name: "other-minds",
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [26, 6] });
    stage.add(Wall, { from: [2, 0], to: [2, 6] });
    stage.add(Door, { id: "cellar", at: [2, 3], locked: true });
    stage.add(Human, { id: "ada", at: [4, 3], mind: "teller" });
    stage.add(Human, { id: "ben", at: [6, 2], mind: "listener" });
    stage.add(Human, { id: "cleo", at: [8, 5], mind: "listener" });
    stage.add(Human, { id: "dev", at: [24, 2], mind: "listener" });
  },
  minds: {
    async teller(me) {
      await me.do(MoveTo, { target: [1, 3] });
      const told: string[] = [];
      for (const [friend, x] of [["ben", 5], ["cleo", 7], ["dev", 23]] as const) {
        // Cleo overhears what Ben is told.
        if (mindOf(me, friend).believes(Door, "cellar", locked)) continue;
        await me.do(MoveTo, { target: [x, 3] });
        await tell(me, Door, "cellar", locked, { to: friend });
        told.push(friend);
      }
      me.report("told", told);
    },
    async listener(me) {
      believeWhatIsSaid(me);
      await me.until(() => me.known(Door, "cellar")?.locked);
      me.report("source", me.known(Door, "cellar")!.sensed.by);
    },
  },
});
