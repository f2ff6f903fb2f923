import type { Concept, EntityRecord } from "../ontology/concept.ts";
import type { Pose } from "./viewer_frames.ts";

/** Each field of a pose, with the concept that gives it that meaning. Elsewhere the name is an author's to use. */
const OWNERS = { facing: "PhysicalObject", gaze: "Body", velocity: "Body", rotation: "Prop" } as const;

/** Whether this field of the concept travels in pose frames. */
export function isPoseField(concept: Concept, name: string): boolean {
  return name === "at" ||
    (Object.hasOwn(OWNERS, name) && concept.lineage.includes(OWNERS[name as keyof typeof OWNERS]));
}

export function poseOf(concept: Concept, entity: EntityRecord): Pose {
  const read = <K extends keyof typeof OWNERS>(name: K): Pose[K] =>
    (isPoseField(concept, name) ? entity[name] ?? null : null) as Pose[K];
  return {
    at: entity.at,
    facing: read("facing"),
    gaze: read("gaze"),
    velocity: read("velocity"),
    rotation: read("rotation"),
  };
}
