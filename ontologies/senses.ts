import { defineAction, defineEntity, defineEvent, field } from "incarna";
import { Thing } from "./kernel.ts";

export const Sound = defineEvent("Sound", {
  doc: "A noise. While it lasts it masks fainter sounds, speech included.",
  senses: ["hearing"],
  fields: { loudness: field.number({ default: 60, min: 0, max: 200, unit: "dB", doc: "At 1 m. Speech is 60." }) },
});

export const Blast = defineEvent("Blast", {
  doc: "An explosion. It startles those near it and deafens them for a while.",
  extends: Sound,
  senses: ["hearing", "sight"],
  fields: {
    radius: field.number({ default: 5, min: 0, unit: "m", senses: [], doc: "How near one must be to be deafened." }),
    deafens: field.number({ default: 10, min: 0, unit: "s", senses: [] }),
  },
  defaults: { loudness: 130, seconds: 1, salient: true },
});

export const Odorous = defineEntity("Odorous", {
  doc: "Something that can be smelt.",
  abstract: true,
  extends: Thing,
  fields: {
    odour: field.text({ default: "something", senses: ["smell"] }),
    odourRange: field.number({ default: 3, min: 0, max: 30, unit: "m", senses: [] }),
  },
});

export const Startle = defineAction("Startle", {
  doc: "A reflex: the body stops and turns to a sudden noise.",
  fields: { towards: field.position({ senses: [] }) },
  resources: ["legs", "gaze"],
});
