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
  return poseReader(concept)(entity);
}

/** Reads the poses of one concept's entities. */
export function poseReader(concept: Concept): (entity: EntityRecord) => Pose {
  const [facing, gaze, velocity, rotation] = Object.keys(OWNERS).map((name) => isPoseField(concept, name));
  return (entity) =>
    ({
      at: entity.at,
      facing: facing ? entity.facing ?? null : null,
      gaze: gaze ? entity.gaze ?? null : null,
      velocity: velocity ? entity.velocity ?? null : null,
      rotation: rotation ? entity.rotation ?? null : null,
    }) as Pose;
}
