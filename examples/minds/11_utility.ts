// Each option has a score, and the best one runs. While it does it inhibits its rivals, so the mind does not dither.
import { defineScenario, type Position } from "incarna";
import { Floor, Human, MoveTo } from "incarna/concepts";
import { act, type Option, pause, repeat, sequence, utility } from "incarna/minds";

export default defineScenario({
  name: "utility",
  params: { inhibition: 3 },
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [8, 4] });
    stage.add(Human, { id: "ada", at: [4, 2], mind: "diner" });
  },
  minds: {
    async diner(me) {
      const needs = { hunger: 10, thirst: 9 };
      let trips = 0;
      const satisfy = (need: keyof typeof needs, target: Position): Option => ({
        score: () => needs[need],
        inhibition: me.params.inhibition,
        run: sequence(
          "go and help oneself",
          () => ++trips,
          act(MoveTo, { target }),
          repeat(Infinity, sequence("take some", pause(0.5), () => needs[need]--)),
        ),
      });

      const options = { eat: satisfy("hunger", [1, 2]), drink: satisfy("thirst", [7, 2]) };
      await utility("dine", options, { until: () => needs.hunger + needs.thirst === 0 })(me);
      // Compare with `--set inhibition=1`.
      me.report("trips", trips);
    },
  },
});
