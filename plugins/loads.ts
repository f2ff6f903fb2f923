// Who holds what.
import type { Entity, Execution, Steps, World } from "incarna";
import { Movable } from "incarna/concepts";

export function loadOf(world: World, holder: string): Entity<typeof Movable>[] {
  return world.all(Movable).filter(({ heldBy }) => heldBy === holder);
}

/** The id of a thing, of what holds it, of what holds that, and so on. */
export function chainOf(world: World, id: string): string[] {
  const holder = world.get(Movable, id)?.heldBy;
  return holder ? [id, ...chainOf(world, holder)] : [id];
}

/** Everyone claims in the same order, so that of two who want each other, one gets both. */
export function* claimAll(action: Pick<Execution, "claim">, ids: readonly string[]): Steps<boolean> {
  for (const id of [...new Set(ids)].sort()) if (!(yield* action.claim(id))) return false;
  return true;
}
