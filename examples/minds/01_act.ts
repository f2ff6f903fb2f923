// A mind is an async function. Its actions take time, and fail with a reason.
import { defineScenario } from "incarna";
import { Door, Floor, Human, MoveTo, Wall } from "incarna/concepts";

export default defineScenario({
  name: "act",
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [12, 6] });
    stage.add(Wall, { from: [8, 0], to: [8, 6] });
    stage.add(Door, { at: [8, 3], locked: true });
    stage.add(Human, { id: "ada", at: [1, 3], mind: "walker" });
  },
  minds: {
    async walker(me) {
      const near = await me.do(MoveTo, { target: [5, 1] });
      me.report("arrived", near.ok);

      // Nobody can see that a door is locked, so she walks up to it and tries.
      const far = await me.do(MoveTo, { target: [11, 3] });
      me.report("failedAs", far.reason);
    },
  },
});
