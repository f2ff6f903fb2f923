import { defineEntity, definePlugin, field, type Stimulus } from "incarna";
import { Fire } from "incarna/concepts";

/** Surface temperatures, in °C. */
const CLOTHED_PERSON = 30;
const FLAME = 600;
/** A contrast of this many degrees gives a perfectly clear image. */
const CLEAR_CONTRAST = 10;
/** The share of the contrast that is left at the limit of the range. */
const LEFT_AT_RANGE = 0.3;

const HeatSource = defineEntity("HeatSource", {
  doc: "Something warm, such as a radiator or a smouldering cable.",
  fields: { temperature: field.number({ default: 60, unit: "°C", senses: ["thermal"] }) },
  defaults: { colour: "#b5533c" },
  look: [{ shape: "box", size: [0.2, 0.6, 0.8] }],
});

/** Give a body the sense "thermal". Smoke dampens sight, and leaves this sense alone. */
export default definePlugin({
  name: "thermal-camera",
  concepts: [HeatSource],
  options: {
    range: field.number({ default: 25, min: 1, unit: "m" }),
    fieldOfView: field.number({ default: 50, min: 1, max: 360, unit: "°" }),
    ambient: field.number({ default: 20, unit: "°C", doc: "What is as warm as its surroundings cannot be seen." }),
    sensitivity: field.number({ default: 1, min: 0, unit: "°C", doc: "The least contrast that shows." }),
  },
  start: ({ range, fieldOfView, ambient, sensitivity }) => ({
    sensors: [{
      sense: "thermal",
      range,
      fieldOfView,
      reveals: ["at", "posture", "radius"],
      clarity({ target, distance, acuity }, world) {
        const temperature = temperatureOf(target, world.ontology.isA(target.concept, Fire));
        const contrast = Math.abs(temperature - ambient) * (1 - (1 - LEFT_AT_RANGE) * distance / range) * acuity;
        return contrast <= sensitivity ? "no contrast" : Math.min(1, contrast / CLEAR_CONTRAST);
      },
    }],
  }),
});

/** The camera is asked only about what the plugin may read: its own heat sources, fires and people. */
function temperatureOf(target: Stimulus["target"], isFire: boolean): number {
  return typeof target.temperature === "number" ? target.temperature : isFire ? FLAME : CLOTHED_PERSON;
}
