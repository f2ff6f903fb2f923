// Generated from the declarations of the plugin "thermal-camera". Importing it puts the plugin in the run.
// deno-fmt-ignore-file
import { defineEntity, field, pluginOptions } from "incarna";
import { PhysicalObject } from "incarna/concepts";

export const HeatSource = defineEntity("HeatSource", {
  extends: [PhysicalObject],
  doc: "Something warm, such as a radiator or a smouldering cable.",
  defaults: { colour: "#b5533c" },
  look: [{ shape: "box", size: [0.2, 0.6, 0.8] }],
  fields: {
    temperature: field.number({ default: 60, unit: "°C", senses: ["thermal"] }),
  },
});

/** Sets the plugin's options. Call it at the top level of the script. */
export const configure = pluginOptions("thermal-camera", {
  range: field.number({ default: 25, min: 1, unit: "m" }),
  fieldOfView: field.number({ default: 50, min: 1, max: 360, unit: "°" }),
  ambient: field.number({ default: 20, unit: "°C", doc: "What is as warm as its surroundings cannot be seen." }),
  sensitivity: field.number({ default: 1, min: 0, unit: "°C", doc: "The least contrast that shows." }),
});
