import { defineEntity, field } from "incarna";
import { Prop } from "incarna/concepts";

const WOOD = "#8a6644";

export const Stall = defineEntity("Stall", {
  doc: "A market stall. It faces its queue.",
  extends: Prop,
  fields: {
    blaze: field.symbol(["none", "burning", "out"], {
      default: "none",
      senses: [],
      doc: "Held only in people's beliefs: they conclude it from the flames, or are told.",
    }),
  },
  defaults: { size: [0.8, 0.9, 2.4], mass: 200, fixed: true },
  look: [
    { shape: "box", size: [0.8, 0.85, 2.4], colour: WOOD },
    ...["#d9483b", "#f0b93a", "#6aa84f"].map((colour, index) => ({
      shape: "box" as const,
      size: [0.55, 0.14, 0.6] as const,
      at: [0, 0.85, 0.75 * (index - 1)] as const,
      colour,
    })),
    ...[-1.15, 1.15].map((side) => ({
      shape: "box" as const,
      size: [0.07, 2.3, 0.07] as const,
      at: [-0.35, 0, side] as const,
      colour: WOOD,
    })),
    ...[-2, -1, 0, 1, 2].map((stripe) => ({
      shape: "box" as const,
      size: [1.3, 0.08, 0.52] as const,
      at: [0, 2.3, 0.52 * stripe] as const,
      ...stripe % 2 !== 0 && { colour: "#f6f1e7" },
    })),
  ],
});

export const Tree = defineEntity("Tree", {
  doc: "Only its trunk is in the way.",
  extends: Prop,
  defaults: { size: [0.4, 2.4, 0.4], mass: 500, fixed: true, colour: "#5b9a57" },
  look: [
    { shape: "cylinder", size: [0.35, 2.6, 0.35], colour: "#6b4a32" },
    { shape: "sphere", size: [2.8, 2.3, 2.8], at: [0, 2.2, 0] },
    { shape: "sphere", size: [1.8, 1.6, 1.8], at: [0.3, 3.5, -0.2] },
  ],
});

export const Fountain = defineEntity("Fountain", {
  extends: Prop,
  defaults: { size: [3.6, 0.55, 3.6], mass: 5000, fixed: true, colour: "#b9b4a8" },
  look: [
    { shape: "cylinder", size: [3.6, 0.5, 3.6] },
    { shape: "cylinder", size: [3.1, 0.54, 3.1], colour: "#6fb3d9" },
    { shape: "cylinder", size: [0.4, 1.5, 0.4] },
    { shape: "cylinder", size: [1.4, 0.15, 1.4], at: [0, 1.4, 0] },
    { shape: "cone", size: [0.7, 0.9, 0.7], at: [0, 1.55, 0], colour: "#a9d8f0" },
  ],
});
