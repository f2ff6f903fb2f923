/** The authoring API, safe to load in a worker. This is `incarna`. */
export { type Concept, type Entity, isA } from "./core/ontology/concept.ts";
export { defineAct, defineAction, defineEntity, defineEvent, defineProtocol } from "./core/ontology/define.ts";
export { field } from "./core/ontology/field.ts";
export { Body } from "./core/ontology/kernel/body.ts";
export { Door, Floor, Opening, Region, Span, Wall, Window } from "./core/ontology/kernel/building.ts";
export { Act, Action, JointAction, WorldEvent } from "./core/ontology/kernel/happenings.ts";
export { Hazard, Movable, PhysicalObject, Prop, Spot, Thing } from "./core/ontology/kernel/things.ts";
export type { PartInput } from "./core/ontology/look.ts";
