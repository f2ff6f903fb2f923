import { Floor, Human } from "incarna/concepts";
import { assertEquals, defineTest } from "incarna/testing";
import { CallVote, CastVote, Vote } from "./incarna_plugins/vote.ts";

export default [
  defineTest("nobody votes twice", {
    setup(stage) {
      stage.add(Floor, { from: [0, 0], to: [8, 6] });
      stage.add(Human, { at: [2, 3], mind: "chair" });
      stage.add(Human, { id: "voter", at: [4, 3], mind: "voter" });
    },
    minds: {
      async chair(me) {
        const vote = me.converse(Vote, { with: "voter" });
        await vote.say(CallVote, { question: "Tea", choices: ["yes", "no"] });
        await vote.replies();
      },
      async voter(me) {
        const vote = (await me.invited(Vote))!;
        await vote.say(CastVote, { choice: "yes" });
        await vote.say(CastVote, { choice: "no" });
      },
    },
    check(seen) {
      assertEquals(seen.actions(CastVote).map(({ reason }) => reason), [null, "not permitted by the protocol"]);
      assertEquals(seen.rows("vote.ballots").map(({ choice }) => choice), ["yes"]);
    },
  }),
];
