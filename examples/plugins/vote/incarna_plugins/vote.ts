// Generated from the declarations of the plugin "vote". Importing it puts the plugin in the run.
// deno-fmt-ignore-file
import { defineAct, defineProtocol, field, pluginOptions } from "incarna";
import { Act } from "incarna/concepts";

export const CallVote = defineAct("CallVote", {
  extends: [Act],
  doc: "Puts a question and its choices.",
  words: "{question}? The choices are {choices}.",
  fields: {
    question: field.text(),
    choices: field.text({ many: { min: 2 } }),
  },
});

export const CastVote = defineAct("CastVote", {
  extends: [Act],
  words: "I vote for {choice}.",
  fields: {
    choice: field.text(),
  },
});

export const Abstain = defineAct("Abstain", {
  extends: [Act],
  words: "I abstain.",
  gesture: "shrug",
});

export const DeclareResult = defineAct("DeclareResult", {
  extends: [Act],
  words: "It is {winner}.",
  fields: {
    winner: field.text(),
  },
});

export const Vote = defineProtocol("Vote", {
  doc: "A chair puts a question, each voter answers at most once, and those who answered hear the result.",
  deadlines: { open: 15, answered: 60 },
  moves: [
    { from: "start", by: "initiator", act: CallVote, to: "open" },
    { from: "open", by: "participant", act: CastVote, to: "answered" },
    { from: "open", by: "participant", act: Abstain, to: "answered" },
    { from: "answered", by: "initiator", act: DeclareResult, to: "closed" },
  ],
});

/** Sets the plugin's options. Call it at the top level of the script. */
export const configure = pluginOptions("vote", {});
