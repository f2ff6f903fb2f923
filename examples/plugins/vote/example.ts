// A group decides which way to leave.
import { defineScenario } from "incarna";
import { Floor, Human } from "incarna/concepts";
import { CallVote, CastVote, DeclareResult, Vote } from "./incarna_plugins/vote.ts";

const PREFERENCES = ["stairs", "lift", "stairs"];
const VOTERS = PREFERENCES.map((_, index) => `voter-${index + 1}`);

export default defineScenario({
  name: "vote",

  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [8, 6] });
    stage.add(Human, { id: "chair", at: [2, 3], mind: "chair" });
    VOTERS.forEach((id, turn) => {
      stage.add(Human, { id, at: [4, 2 + turn], facing: [-1, 0], mind: "voter", args: { turn } });
    });
  },

  minds: {
    async chair(me) {
      const vote = me.converse(Vote, { with: VOTERS });
      await vote.say(CallVote, { question: "Which way", choices: ["stairs", "lift"] });
      const answers = await vote.replies();
      const choices = answers.flatMap((answer) => "choice" in answer ? [String(answer.choice)] : []);
      const count = (choice: string): number => choices.filter((other) => other === choice).length;
      const [winner] = choices.toSorted((a, b) => count(b) - count(a));
      if (winner) await vote.say(DeclareResult, { winner, to: answers.map(({ from }) => from) });
      me.report("winner", winner ?? null);
    },
    async voter(me, { turn }: { turn: number }) {
      const vote = await me.invited(Vote, { timeout: 10 });
      await me.wait(2 * turn);
      await vote?.say(CastVote, { choice: PREFERENCES[turn] });
      await vote?.hear();
    },
  },
});
