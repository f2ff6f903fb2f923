// Generated from the declarations of the plugin "hand-signals". Importing it puts the plugin in the run.
// deno-fmt-ignore-file
import { defineAct, field, pluginOptions } from "incarna";
import { Act } from "incarna/concepts";

export const HandSignal = defineAct("HandSignal", {
  extends: [Act],
  doc: "A signal made without a sound. Only those who watch it understand it.",
  fields: {
    meaning: field.symbol(["halt", "come", "that way", "all clear", "understood"]),
    place: field.position({ optional: true, doc: "What is pointed at." }),
  },
});

/** Sets the plugin's options. Call it at the top level of the script. */
export const configure = pluginOptions("hand-signals", {
  seconds: field.number({ default: 1, min: 0.1, unit: "s", doc: "How long a signal is held." }),
});
