// Generated from the declarations of the plugin "radio". Importing it puts the plugin in the run.
// deno-fmt-ignore-file
import { defineAction, defineEntity, field, pluginOptions } from "incarna";
import { Action, PhysicalObject } from "incarna/concepts";

export const Radio = defineEntity("Radio", {
  extends: [PhysicalObject],
  doc: "Worn on the shoulder, so it leaves the hands free. Its wearer speaks over it with `via: \"radio\"`.",
  look: [{ shape: "box", size: [0.05, 0.12, 0.06], at: [0.14, 1.25, 0.12], colour: "#23262b" }, { shape: "sphere", size: [0.03, 0.03, 0.03], at: [0.16, 1.37, 0.12], colour: "#3ddc84", glow: true, when: { on: true } }],
  fields: {
    wearer: field.ref("Body", { optional: true, doc: "With none, it is a base station that is only listened to." }),
    channel: field.number({ default: 1, integer: true, min: 1 }),
    on: field.boolean({ default: true }),
    earpiece: field.boolean({ default: false, doc: "Nobody but its wearer hears it." }),
  },
});

export const Tune = defineAction("Tune", {
  extends: [Action],
  doc: "Changes the channel of the radio that one wears.",
  resources: ["hands"],
  fields: {
    channel: field.number({ integer: true, min: 1 }),
  },
});

/** Sets the plugin's options. Call it at the top level of the script. */
export const configure = pluginOptions("radio", {
  range: field.number({ default: 200, min: 0, unit: "m" }),
  earshot: field.number({ default: 2, min: 0, unit: "m", doc: "How near a receiver one overhears it." }),
  seconds: field.number({ default: 1.5, min: 0, unit: "s", doc: "How long a message holds its channel." }),
});
