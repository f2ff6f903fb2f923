import type { RouteQuery } from "../services.ts";
import { isNear } from "./bounds.ts";
import type { Cell } from "./cell.ts";
import { nearestIn } from "./convex.ts";
import type { Goal } from "./corner_search.ts";
import { PERSON_RADIUS, SAME_FLOOR, TOUCHING } from "./dimensions.ts";
import { heightOn } from "./floor.ts";
import type { NavMesh, Spot } from "./nav_mesh.ts";
import { nearestSpot } from "./nearest_spot.ts";
import { wallBetween } from "./wall_between.ts";

/** How high above the floor something on a shelf or a wall can be and still count as reached, in metres. */
const OVERHEAD_REACH = 2.2;

/** How much higher or lower than a goal on a stair the route may end, beyond the same floor. In metres. */
const MAX_STAIR_RISE = 0.6;

const NO_DOORS: ReadonlySet<string> = new Set();

/** Where a query's route may end: near enough to `to`, on its storey, and on its side of any wall. */
export function goalOf(mesh: NavMesh, { to, within, shutDoors }: RouteQuery): Goal {
  const [x, y, z] = to;
  const reach = within + TOUCHING;
  // Without this, a goal halfway up a stair would be reached from the floor beneath it.
  const isOnFloor = nearestSpot(mesh, to, PERSON_RADIUS, NO_DOORS) !== null;
  return {
    x,
    z,
    endIn(cell: Cell): Spot | null {
      if (!isNear(cell.bounds, x, z, reach)) return null;
      const end = { cell, x, z };
      const shortfall = nearestIn(cell.corners, x, z, end);
      if (shortfall > reach) return null;
      const floor = heightOn(cell.surface, end.x, end.z);
      const slack = SAME_FLOOR + Math.min(shortfall, MAX_STAIR_RISE);
      if (floor > y + slack || floor < y - (isOnFloor ? slack : OVERHEAD_REACH)) return null;
      return wallBetween(mesh, end, floor, { x, z }, shutDoors) ? null : end;
    },
  };
}
