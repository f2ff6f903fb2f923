// Fire runs along a row of crates, and stops at a gap.
import { defineScenario } from "incarna";
import { Fire, Floor } from "incarna/concepts";
import { Combustible } from "./incarna_plugins/fire-spread.ts";

export default defineScenario({
  name: "fire-spread",

  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [14, 6] });
    stage.add(Fire, { at: [2, 3], radius: 0.6 });
    for (const x of [3.5, 5, 6.5, 11]) stage.add(Combustible, { at: [x, 3], ignitesAfter: 2, fuel: 5 });
  },

  direct: (stage) => stage.wait(12),

  finish: (stage) => stage.report("charred", stage.all(Combustible).filter(({ charred }) => charred).length),
});
