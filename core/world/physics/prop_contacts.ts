import { type ContactPatch, contactPatch } from "./contact_patch.ts";
import { boxHull } from "./hull.ts";
import type { Prop } from "./prop.ts";

/** A contact whose normal rises more than this carries the upper prop. */
const MIN_CARRYING = 0.7;

/** Two props that touch, told apart by the height of their centres. The normal points out of the lower. */
export interface PropContact {
  lower: Prop;
  upper: Prop;
  patch: ContactPatch;
}

/** The pairs that do touch, from the top down. */
export function contactsBetween(pairs: readonly (readonly [Prop, Prop])[]): PropContact[] {
  const height = (prop: Prop): number => prop.body.position.y;
  return pairs.flatMap(([a, b]) => {
    const [lower, upper] = height(a) <= height(b) ? [a, b] : [b, a];
    const patch = contactPatch(upper.box(), boxHull(lower.box()));
    return patch ? [{ lower, upper, patch }] : [];
  }).sort((a, b) => height(b.upper) - height(a.upper));
}

/** For each prop that carries others, the mass of the heaviest anywhere above it. Contacts come from the top down. */
export function loadsOn(contacts: readonly PropContact[]): Map<Prop, number> {
  const loads = new Map<Prop, number>();
  for (const { lower, upper, patch } of contacts) {
    if (patch.normal[1] < MIN_CARRYING) continue;
    loads.set(lower, Math.max(loads.get(lower) ?? 0, loads.get(upper) ?? 0, upper.mass));
  }
  return loads;
}
