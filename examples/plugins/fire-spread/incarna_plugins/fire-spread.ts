// Generated from the declarations of the plugin "fire-spread". Importing it puts the plugin in the run.
// deno-fmt-ignore-file
import { defineEntity, field, pluginOptions } from "incarna";
import { Prop } from "incarna/concepts";

export const Combustible = defineEntity("Combustible", {
  extends: [Prop],
  doc: "Something that catches fire from a flame nearby.",
  defaults: { size: [0.8, 0.8, 0.8], fixed: true },
  look: [{ shape: "box", size: [0.8, 0.8, 0.8], colour: "#b98a4e", when: { charred: false } }, { shape: "box", size: [0.8, 0.5, 0.8], colour: "#2b2622", when: { charred: true } }],
  fields: {
    ignitesAfter: field.number({ default: 10, min: 0, unit: "s", senses: [], doc: "Beside a fire at full strength." }),
    fuel: field.number({ default: 60, min: 0, unit: "s", senses: [], doc: "How much longer it can burn." }),
    charred: field.boolean({ default: false }),
  },
});

/** Sets the plugin's options. Call it at the top level of the script. */
export const configure = pluginOptions("fire-spread", {
  reach: field.number({ default: 1, min: 0, unit: "m", doc: "The widest gap that a fire crosses." }),
});
