import type { Belief, Concept, JsonMap, Position, Ref, ValuesOf, Vec3 } from "incarna";

/** Some of an entity's fields, as `me.believe` takes them. */
export type Fields<C extends Concept> = {
  [K in keyof ValuesOf<C>]?: ValuesOf<C>[K] | (Vec3 extends ValuesOf<C>[K] ? Position : never);
};

export function idOf(entity: Ref): string {
  return typeof entity === "string" ? entity : entity.id;
}

export function isSame(one: unknown, other: unknown): boolean {
  return one === other || JSON.stringify(one) === JSON.stringify(other);
}

/** The fields of a belief, without what says which entity it is of and where it comes from. */
export function valuesOf({ id: _id, concept: _concept, sensed: _sensed, ...values }: Belief): JsonMap {
  return values as JsonMap;
}
