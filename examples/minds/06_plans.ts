// A goal says when it is achieved, apart from how. If one plan does not get there, the next is tried.
import { defineScenario } from "incarna";
import { Floor, Human, Key, MoveTo, Wall } from "incarna/concepts";
import { achieve, act } from "incarna/minds";

const findKey = achieve("find the key", {
  attend: (me) => me.attend(Key),
  success: (me) => me.known(Key).length > 0,
  timeout: 60,
  plans: {
    "look in the hall": act(MoveTo, { target: [5, 1] }),
    "look behind the wall": act(MoveTo, { target: [11, 1] }),
  },
});

export default defineScenario({
  name: "plans",
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [14, 8] });
    stage.add(Wall, { from: [8, 0], to: [8, 6] });
    stage.add(Key, { at: [12, 2] });
    stage.add(Human, { id: "ada", at: [1, 3], mind: "seeker" });
  },
  minds: {
    async seeker(me) {
      const { ok } = await findKey(me);
      me.report("found", ok);
      // The goal ended when she saw the key, in the middle of its second plan.
      me.report("walkedAllTheWay", me.at[2] < 2);
    },
  },
});
