// Subsumption: each layer is a simple reflex, and a higher one suppresses those below it while it applies.
import { defineScenario, distance, type Me } from "incarna";
import { Flee, Floor, Hazard, Human, MoveTo } from "incarna/concepts";
import { act, layers, recall, sequence } from "incarna/minds";

const HOME = [28, 0, 5] as const;
const danger = (me: Me) => recall(me, Hazard, { within: 3 }).at(0);

const goHome = layers("go home", {
  "back away": {
    when: danger,
    run: sequence(
      "flee",
      (me) => me.report("fled", true),
      act(Flee, (me) => ({ target: danger(me)!.at!, distance: 5 })),
    ),
    latch: true,
  },
  "walk on": { run: act(MoveTo, { target: HOME }) },
}, { until: (me) => distance(me.at, HOME) < 1 });

export default defineScenario({
  name: "layers",
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [30, 10] });
    stage.add(Human, { id: "ada", at: [2, 5], mind: "walker" });
  },
  minds: { walker: async (me) => me.report("home", (await goHome(me)).ok) },
  async direct(stage) {
    await stage.wait(8);
    stage.add(Hazard, { id: "sparks", at: [stage.get(Human, "ada")!.at[0] + 2.5, 5] });
    await stage.wait(1);
    stage.remove("sparks");
  },
});
