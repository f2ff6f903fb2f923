import { Floor, Human } from "incarna/concepts";
import { assertEquals, defineTest } from "incarna/testing";
import { HandSignal } from "./incarna_plugins/hand-signals.ts";

export default [
  defineTest("a signal reaches whoever faces the signaller, and nobody who faces away", {
    setup(stage) {
      stage.add(Floor, { from: [0, 0], to: [10, 6] });
      stage.add(Human, { at: [2, 3], mind: "leader" });
      stage.add(Human, { id: "watching", at: [6, 2], facing: [-1, 0], mind: "partner" });
      stage.add(Human, { id: "turned", at: [6, 4], facing: [1, 0], mind: "partner" });
    },
    minds: {
      leader: (me) => me.say(HandSignal, { meaning: "halt" }),
      partner: (me) => me.hear(HandSignal, { timeout: 3 }),
    },
    check: (seen) => assertEquals(seen.actions(HandSignal)[0].heardBy, ["watching"]),
  }),
];
