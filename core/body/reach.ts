import type { EntityRecord } from "../ontology/concept.ts";
import { Door } from "../ontology/kernel/building.ts";
import { gap } from "../ontology/kernel/extent.ts";
import type { PhysicalWorld } from "../world/physical_world.ts";
import { aimAt } from "./aim.ts";
import { doorwayOf, nearestOn } from "./doorways.ts";
import type { BodyEntity } from "./simulation.ts";

/**
 * How far a body has to reach for an entity, in metres between their edges, or Infinity if it cannot. An arm passes
 * over furniture, which stops no sound, but not through a wall, a pane or a closed door.
 */
export function reachTo(world: PhysicalWorld, body: BodyEntity, entity: EntityRecord): number {
  const doorway = world.store.is(entity, Door.name) ? doorwayOf(world, entity.id) : undefined;
  const target = doorway ? { at: nearestOn(doorway, body.at) } : entity;
  const barriers = world.sightlines.barriers(aimAt(body), aimAt(target), entity.id);
  return barriers.every(({ soundLoss }) => soundLoss === 0) ? gap(body, target) : Infinity;
}
