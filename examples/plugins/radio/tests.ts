import { Floor, Human, Inform } from "incarna/concepts";
import { assertEquals, defineTest } from "incarna/testing";
import { Radio } from "./incarna_plugins/radio.ts";

export default [
  defineTest("a message reaches its channel within range, and whoever stands beside a loudspeaker", {
    set: { "radio.range": 50 },
    setup(stage) {
      stage.add(Floor, { from: [0, 0], to: [70, 6] });
      stage.add(Human, { id: "sender", at: [1, 3], mind: "sender" });
      stage.add(Radio, { at: [1, 3], wearer: "sender" });
      const receivers = [
        { id: "tuned in", x: 20, radio: {} },
        { id: "private", x: 30, radio: { earpiece: true } },
        { id: "other channel", x: 40, radio: { channel: 2 } },
        { id: "out of range", x: 60, radio: {} },
      ];
      for (const { id, x, radio } of receivers) {
        stage.add(Human, { id, at: [x, 3], mind: "listener" });
        stage.add(Human, { id: `beside ${id}`, at: [x + 1, 3], mind: "listener" });
        stage.add(Radio, { at: [x, 3], wearer: id, ...radio });
      }
    },
    minds: {
      sender: (me) => me.say(Inform, { about: "exit", value: "blocked", via: "radio" }),
      listener: (me) => me.hear(Inform, { timeout: 3 }),
    },
    check: (seen) => assertEquals(seen.actions(Inform)[0].heardBy, ["beside tuned in", "private", "tuned in"]),
  }),
];
