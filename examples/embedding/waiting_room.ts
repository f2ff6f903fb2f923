import { defineScenario } from "incarna";
import { Door, Floor, Human, MoveTo, OpenDoor, Wall } from "incarna/concepts";

/** Ada waits at a locked door. Nothing in this script unlocks it: that is left to the program around it. */
export default defineScenario({
  name: "waiting-room",
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [12, 8] });
    stage.add(Wall, { from: [6, 0], to: [6, 8] });
    stage.add(Door, { id: "door", at: [6, 4], locked: true });
    stage.add(Human, { id: "ada", at: [5.2, 4], mind: "patient" });
  },
  minds: {
    async patient(me) {
      while (!(await me.do(OpenDoor, { door: "door" })).ok) await me.wait(1);
      const walk = await me.do(MoveTo, { target: [10, 4] });
      me.report("admittedAt", walk.ok ? me.time : null);
    },
  },
});
