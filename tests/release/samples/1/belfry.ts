import { defineScenario } from "incarna";
import { Floor, Human } from "incarna/concepts";
import { Bell } from "./incarna_plugins/bell.ts";

export default defineScenario({
  name: "belfry",
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [4, 4] });
    stage.add(Bell, { at: [1, 1] });
    stage.add(Human, { at: [3, 3] });
  },
  direct: (stage) => stage.wait(0.5),
});
