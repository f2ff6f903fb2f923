import { InputError } from "../ontology/input_error.ts";
import { type JsonMap, show } from "../ontology/json.ts";
import { Region } from "../ontology/kernel/building.ts";
import { extent } from "../ontology/kernel/extent.ts";
import { Movable } from "../ontology/kernel/things.ts";
import type { Random } from "../ontology/random.ts";
import { distance, type Vec3 } from "../ontology/space.ts";
import { suggest } from "../ontology/suggest.ts";
import type { Box, Layout } from "../wire/layout.ts";
import type { World } from "./world.ts";

const MAX_SCATTER_TRIES = 2000;
const SCATTER_SPACING = 0.05;
/** The largest extent of a neighbour that scattering looks out for, in metres. */
const NEIGHBOUR_REACH = 1.5;
/** How far from the walkable floor a person may be placed: routes keep a margin from walls that people need not. */
const FLOOR_REACH = 0.6;
const STEP_HEIGHT = 0.3;
const HEADROOM = 1.7;

/** Refuses a person who stands in something solid, or on nothing. */
export function checkStanding(world: World, body: JsonMap, name: string): void {
  if (body.heldBy !== null) return;
  const at = body.at as Vec3;
  const subject = `${name} at ${show(at[1] === 0 ? [at[0], at[2]] : at)}`;
  const solid = world.settle().solids.find((box) => overlaps(box, at, 0));
  if (solid) {
    throw new InputError(`${subject} is inside ${world.store.get(solid.id)?.concept ?? "Wall"} "${solid.id}".`);
  }
  if (!world.navigation.nearestStanding(at, FLOOR_REACH)) {
    throw new InputError(`${subject} is not on a floor that it can stand on.`);
  }
}

/** A random place on the free floor of a region, or of the whole world, for something of this radius. */
export function freeSpot(world: World, regionId: string | null, radius: number, random: Random): Vec3 {
  const layout = world.settle();
  const areas = regionId === null ? floorBounds(layout) : [regionBounds(world, regionId)];
  const weights = areas.map(([from, to]) => Math.abs((to[0] - from[0]) * (to[2] - from[2])));
  for (let tries = 0; areas.length > 0 && tries < MAX_SCATTER_TRIES; tries++) {
    const [from, to] = random.pick(areas, weights);
    const wanted: Vec3 = [random.uniform(from[0], to[0]), from[1], random.uniform(from[2], to[2])];
    const ground = world.navigation.nearestStanding(wanted, STEP_HEIGHT);
    if (!ground || Math.hypot(ground[0] - wanted[0], ground[2] - wanted[2]) > 1e-3) continue;
    const at: Vec3 = [wanted[0], Math.abs(ground[1] - wanted[1]) < STEP_HEIGHT ? wanted[1] : ground[1], wanted[2]];
    if (isFree(world, layout, at, radius + SCATTER_SPACING)) return at;
  }
  throw new InputError(`There is no free floor left${regionId === null ? "" : ` in "${regionId}"`} to scatter on.`);
}

function isFree(world: World, layout: Layout, at: Vec3, radius: number): boolean {
  for (const other of world.neighbours.around(at, radius + NEIGHBOUR_REACH, Movable.name)) {
    if (distance(other.at, at) < radius + extent(other)) return false;
  }
  return !layout.solids.some((box) => overlaps(box, at, radius)) &&
    !layout.doorways.some((box) => overlaps(box, at, radius));
}

function regionBounds({ store }: World, id: string): [Vec3, Vec3] {
  const region = store.find(Region, id);
  if (region) return [region.from, region.to];
  throw new InputError(`There is no region "${id}".${suggest(id, store.all(Region).map(({ id }) => id))}`);
}

function floorBounds({ slabs }: Layout): [Vec3, Vec3][] {
  return slabs.map(({ outline, y }) => {
    const [xs, zs] = [outline.map(([x]) => x), outline.map(([, z]) => z)];
    return [[Math.min(...xs), y, Math.min(...zs)], [Math.max(...xs), y, Math.max(...zs)]];
  });
}

function overlaps({ at, size, facing }: Box, [x, y, z]: Vec3, margin: number): boolean {
  const [dx, dz] = [x - at[0], z - at[2]];
  return Math.abs(dx * facing[0] + dz * facing[1]) < size[0] / 2 + margin &&
    Math.abs(dz * facing[0] - dx * facing[1]) < size[2] / 2 + margin &&
    at[1] < y + HEADROOM && at[1] + size[1] > y + STEP_HEIGHT;
}
