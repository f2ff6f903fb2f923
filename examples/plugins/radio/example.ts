// Contract Net, unchanged, between people too far apart to talk. The only difference is `via: "radio"`.
import { defineScenario } from "incarna";
import {
  AcceptProposal,
  CallForProposals,
  ContractNet,
  Floor,
  Human,
  Inform,
  Propose,
  RejectProposal,
} from "incarna/concepts";
import { Radio } from "./incarna_plugins/radio.ts";

const PLACES = { dispatcher: 2, near: 30, far: 55 };

export default defineScenario({
  name: "radio",

  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [60, 6] });
    for (const [id, x] of Object.entries(PLACES)) {
      stage.add(Human, { id, at: [x, 3], mind: id === "dispatcher" ? "dispatcher" : "responder" });
      stage.add(Radio, { at: [x, 3], wearer: id });
    }
  },

  minds: {
    async dispatcher(me) {
      const call = me.converse(ContractNet, { with: ["near", "far"], via: "radio" });
      await call.say(CallForProposals, { about: "check the alarm" });
      const offers = (await call.replies()).filter(({ concept }) => concept === Propose.name);
      const [best, ...others] = offers.sort((a, b) => Number(a.value) - Number(b.value));
      if (!best) return;
      if (others.length > 0) await call.say(RejectProposal, { to: others.map(({ from }) => from) });
      await call.say(AcceptProposal, { to: best.from });
      await call.hear();
      me.report("awarded", best.from);
      me.report("state", call.stateWith(best.from));
    },
    async responder(me) {
      const call = await me.invited(ContractNet, { timeout: 10 });
      if (!call) return;
      await call.say(Propose, { value: me.at[0] });
      const verdict = await call.hear();
      if (verdict?.concept === AcceptProposal.name) await call.say(Inform, { about: "alarm", value: "false alarm" });
    },
  },
});
