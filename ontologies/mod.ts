/** The concepts that ship with Incarna, as data only. This is `incarna/concepts`. */
export {
  Act,
  Action,
  Body,
  Door,
  Floor,
  Hazard,
  JointAction,
  Movable,
  Opening,
  PhysicalObject,
  Prop,
  Region,
  Span,
  Spot,
  Thing,
  Wall,
  Window,
  WorldEvent,
} from "incarna";
export { Alarm, Extinguish, Extinguisher, Fire, Smoke } from "./fire.ts";
export { Bed, Chair, Crate, Key, Plant, Shelf, Sofa, Table } from "./furniture.ts";
export { EMOTIONS, GESTURES, Human } from "./people.ts";
export { Blast, Odorous, Sound, Startle } from "./senses.ts";
