// Beside a machine that drowns out speech, a signal gets through.
import { defineScenario } from "incarna";
import { Floor, Human, Request, Sound } from "incarna/concepts";
import { HandSignal } from "./incarna_plugins/hand-signals.ts";

export default defineScenario({
  name: "hand-signals",

  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [10, 6] });
    stage.emit(Sound, { at: [6, 1], loudness: 100, seconds: 60 });
    stage.add(Human, { id: "leader", at: [2, 3], mind: "leader" });
    stage.add(Human, { id: "partner", at: [7, 3], facing: [-1, 0], mind: "partner" });
  },

  minds: {
    async leader(me) {
      me.report("spoken", (await me.say(Request, { to: "partner", about: "come here" })).ok);
      me.report("signalled", (await me.say(HandSignal, { to: "partner", meaning: "come" })).ok);
    },
    partner: (me) => me.hear(HandSignal, { timeout: 10 }),
  },
});
