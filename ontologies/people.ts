import { defineEntity, field } from "incarna";
import { Body } from "./kernel.ts";

export const GESTURES = ["wave", "point", "nod", "shake head", "shrug", "beckon", "stop", "reach"] as const;
export const EMOTIONS = ["joy", "sadness", "fear", "anger", "surprise", "disgust"] as const;

export const Human = defineEntity("Human", {
  doc: "A person.",
  extends: Body,
  fields: {
    saying: field.text({ optional: true, senses: [], doc: "The words being spoken, for the viewer's speech bubble." }),
    gesture: field.symbol(GESTURES, { optional: true, doc: "What the hands or head are doing." }),
    expression: field.json({ default: {}, doc: "The strength, from 0 to 1, of each emotion on the face." }),
    harm: field.number({ default: 0, min: 0, max: 1, senses: [], doc: "At 1 the person is incapacitated." }),
  },
});
