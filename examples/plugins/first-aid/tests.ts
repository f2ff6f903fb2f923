import { Floor, Human } from "incarna/concepts";
import { assertEquals, defineTest } from "incarna/testing";
import { FirstAidKit, Treat } from "./incarna_plugins/first-aid.ts";

export default [
  defineTest("each treatment uses a dressing, until there are none", {
    set: { "first-aid.seconds": 1, "first-aid.relief": 0.25 },
    setup(stage) {
      stage.add(Floor, { from: [0, 0], to: [8, 6] });
      stage.add(Human, { id: "casualty", at: [3, 3], harm: 0.75 });
      stage.add(Human, { id: "medic", at: [2, 3], mind: "medic" });
      stage.add(FirstAidKit, { id: "kit", at: [2, 3], heldBy: "medic", dressings: 1 });
    },
    minds: {
      async medic(me) {
        await me.do(Treat, { patient: "casualty", kit: "kit" });
        await me.do(Treat, { patient: "casualty", kit: "kit" });
      },
    },
    finish: (stage) => stage.report("harm", stage.get(Human, "casualty")!.harm),
    check(seen) {
      assertEquals(seen.actions(Treat).map(({ reason }) => reason), [null, "empty"]);
      assertEquals(seen.metrics.harm, 0.5);
    },
  }),
];
