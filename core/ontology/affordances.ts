import { type Concept, isA } from "./concept.ts";
import type { Ontology } from "./ontology.ts";
import { matches } from "./where.ts";

/**
 * The actions that an entity offers as it is now. Given a belief, what the believer does not know is taken to be
 * the default, so a door affords unlocking only to someone who knows that it is locked.
 */
export function affordances(ontology: Ontology, entity: { readonly concept: string }): Concept[] {
  const concept = ontology.get(entity.concept);
  const defaults = Object.entries(concept.fields).map(([name, spec]) => [name, spec.default ?? null]);
  const values = { ...Object.fromEntries(defaults), ...entity };
  return ontology.all("action").filter(({ offeredBy, fields, abstract }) =>
    offeredBy && !abstract && isA(concept, fields[offeredBy.of]?.of ?? "Body") && matches(values, offeredBy.where ?? {})
  );
}
