import { defineAct, definePlugin, defineProtocol, field } from "incarna";

const CallVote = defineAct("CallVote", {
  doc: "Puts a question and its choices.",
  fields: { question: field.text(), choices: field.text({ many: { min: 2 } }) },
  words: "{question}? The choices are {choices}.",
});
const CastVote = defineAct("CastVote", { fields: { choice: field.text() }, words: "I vote for {choice}." });
const Abstain = defineAct("Abstain", { words: "I abstain.", gesture: "shrug" });
const DeclareResult = defineAct("DeclareResult", { fields: { winner: field.text() }, words: "It is {winner}." });

const Vote = defineProtocol("Vote", {
  doc: "A chair puts a question, each voter answers at most once, and those who answered hear the result.",
  moves: [
    { from: "start", by: "initiator", act: CallVote, to: "open" },
    { from: "open", by: "participant", act: CastVote, to: "answered" },
    { from: "open", by: "participant", act: Abstain, to: "answered" },
    { from: "answered", by: "initiator", act: DeclareResult, to: "closed" },
  ],
  deadlines: { open: 15, answered: 60 },
});

export default definePlugin({
  name: "vote",
  concepts: [Vote, CallVote, CastVote, Abstain, DeclareResult],
  // The table "vote.ballots" shows what a chair cannot know: the votes that were cast but not heard.
  systems: [function recordBallots(world): void {
    for (const { conversation, from, choice, ok } of world.acts(CastVote, Vote)) {
      world.row("ballots", { t: world.time, conversation, voter: from, choice, heard: ok });
    }
  }],
});
