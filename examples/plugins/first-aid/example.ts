// A medic brings a kit to someone who has collapsed.
import { defineScenario } from "incarna";
import { Floor, Human, MoveTo } from "incarna/concepts";
import { configure, FirstAidKit, Treat } from "./incarna_plugins/first-aid.ts";

configure({ seconds: 3 });

export default defineScenario({
  name: "first-aid",

  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [8, 6] });
    stage.add(Human, { id: "casualty", at: [5, 3], harm: 1, posture: "lying", can: [] });
    stage.add(Human, { id: "medic", at: [2, 3], mind: "medic" });
    stage.add(FirstAidKit, { id: "kit", at: [2, 3], heldBy: "medic" });
  },

  minds: {
    async medic(me) {
      await me.do(MoveTo, { target: [4.2, 3] });
      await me.do(Treat, { patient: "casualty", kit: "kit" });
    },
  },

  finish(stage) {
    const { harm, posture } = stage.get(Human, "casualty")!;
    stage.report("casualty", { harm, posture });
  },
});
