// A team pools what its members see on a blackboard. Someone who is no member learns nothing from it.
import { defineScenario } from "incarna";
import { Blackboard, Crate, Floor, Human, Wall } from "incarna/concepts";
import { shareBeliefs } from "incarna/minds";

export default defineScenario({
  name: "team-view",
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [18, 6] });
    for (const x of [6, 12]) stage.add(Wall, { from: [x, 0], to: [x, 6] });
    stage.add(Crate, { id: "west", at: [4, 3] });
    stage.add(Crate, { id: "middle", at: [10, 3] });
    stage.add(Blackboard, { id: "radio", members: ["ada", "ben"] });
    for (const [id, x] of [["ada", 1], ["ben", 7], ["spy", 13]] as const) {
      stage.add(Human, { id, at: [x, 3], mind: "scout" });
    }
  },
  minds: {
    async scout(me) {
      shareBeliefs(me, "radio", Crate, ["at"]);
      await me.wait(3);
      me.report("crates", me.known(Crate).map(({ id, sensed }) => `${id} by ${sensed.by}`));
    },
  },
});
