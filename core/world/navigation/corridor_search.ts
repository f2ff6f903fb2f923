import type { Barred, Cell, Portal } from "./cell.ts";
import { norm, type Point, side } from "./convex.ts";
import { MinHeap } from "./min_heap.ts";
import type { NavMesh, Spot } from "./nav_mesh.ts";

/** A search gives up after passing this many portals. A city of 256 by 256 m has about 25,000. */
export const MAX_SEARCH_STEPS = 400_000;

/** A metre short of the goal is as bad as this many metres more to walk. */
const SHORTFALL_COST = 3;

export interface Goal extends Point {
  /** Where in this cell a route could end, if anywhere. */
  endIn(cell: Cell): Spot | null;
}

/** The cells to walk through, as the portals between them. */
export interface Corridor {
  portals: Portal[];
  end: Spot;
}

/** A way into a cell, with the funnel of what can be seen of it from the last corner. */
interface Approach {
  previous: Approach | null;
  portal: Portal | null;
  /** The length of the way to the last corner. */
  walked: number;
  cornerX: number;
  cornerZ: number;
  leftX: number;
  leftZ: number;
  rightX: number;
  rightZ: number;
  /** The least that the whole route can measure. */
  estimate: number;
}

let searches = 0;

/**
 * A* over portals. Costs are those of the taut string through each corridor, not of the hops between
 * portal midpoints, so the shape of the cells hardly affects which way is chosen.
 */
export function findCorridor(
  mesh: NavMesh,
  start: Spot,
  goal: Goal,
  barred: Barred,
  maxLength = Infinity,
): Corridor | null {
  const search = ++searches;
  const open = new MinHeap<Approach>();
  const { x, z } = start;
  const funnel = { cornerX: x, cornerZ: z, leftX: x, leftZ: z, rightX: x, rightZ: z };
  open.push({ previous: null, portal: null, walked: 0, ...funnel, estimate: 0 });
  let best: { approach: Approach; end: Spot } | null = null;
  let bestCost = maxLength;
  for (let step = 0; step < MAX_SEARCH_STEPS;) {
    const approach = open.pop();
    if (!approach || approach.estimate >= bestCost - 1e-9) break;
    if (approach.portal) {
      if (approach.estimate !== approach.portal.estimate) continue;
      approach.portal.estimate = -Infinity;
    }
    step++;
    const cell = approach.portal?.to ?? start.cell;
    const end = goal.endIn(cell);
    if (end) {
      const cost = lengthTo(approach, end.x, end.z) + SHORTFALL_COST * norm(goal.x - end.x, goal.z - end.z);
      if (cost < bestCost) [best, bestCost] = [{ approach, end }, cost];
    }
    const cameFrom = approach.previous && (approach.previous.portal?.to ?? start.cell);
    for (const portal of mesh.portalsOf(cell)) {
      const known = portal.search === search ? portal.estimate : Infinity;
      if (known === -Infinity || portal.to === cameFrom || barred(portal.to)) continue;
      const next = extend(approach, portal, goal);
      if (next.estimate >= known) continue;
      portal.search = search;
      portal.estimate = next.estimate;
      open.push(next);
    }
  }
  if (!best) return null;
  const portals: Portal[] = [];
  for (let at: Approach | null = best.approach; at?.portal; at = at.previous) portals.push(at.portal);
  return { portals: portals.reverse(), end: best.end };
}

function isLeftOf(funnel: Approach, x: number, z: number): boolean {
  return side(funnel.cornerX, funnel.cornerZ, funnel.leftX, funnel.leftZ, x, z) > 1e-9;
}

function isRightOf(funnel: Approach, x: number, z: number): boolean {
  return side(funnel.cornerX, funnel.cornerZ, funnel.rightX, funnel.rightZ, x, z) < -1e-9;
}

function lengthTo(funnel: Approach, x: number, z: number): number {
  const { walked, cornerX, cornerZ, leftX, leftZ, rightX, rightZ } = funnel;
  if (isLeftOf(funnel, x, z)) return walked + norm(leftX - cornerX, leftZ - cornerZ) + norm(x - leftX, z - leftZ);
  if (isRightOf(funnel, x, z)) return walked + norm(rightX - cornerX, rightZ - cornerZ) + norm(x - rightX, z - rightZ);
  return walked + norm(x - cornerX, z - cornerZ);
}

function extend(previous: Approach, portal: Portal, goal: Point): Approach {
  let { walked, cornerX, cornerZ } = previous;
  let { leftX, leftZ, rightX, rightZ } = portal;
  const leftHidden = isLeftOf(previous, leftX, leftZ), rightHidden = isRightOf(previous, rightX, rightZ);
  if (leftHidden && isLeftOf(previous, rightX, rightZ)) [cornerX, cornerZ] = [previous.leftX, previous.leftZ];
  else if (rightHidden && isRightOf(previous, leftX, leftZ)) [cornerX, cornerZ] = [previous.rightX, previous.rightZ];
  else {
    if (leftHidden) [leftX, leftZ] = [previous.leftX, previous.leftZ];
    if (rightHidden) [rightX, rightZ] = [previous.rightX, previous.rightZ];
  }
  walked += norm(cornerX - previous.cornerX, cornerZ - previous.cornerZ);
  const next = { previous, portal, walked, cornerX, cornerZ, leftX, leftZ, rightX, rightZ, estimate: 0 };
  const share = bestCrossing(portal, cornerX, cornerZ, goal);
  const x = portal.rightX + (portal.leftX - portal.rightX) * share;
  const z = portal.rightZ + (portal.leftZ - portal.rightZ) * share;
  next.estimate = Math.max(previous.estimate, lengthTo(next, x, z) + norm(goal.x - x, goal.z - z));
  return next;
}

/** Where, from 0 at its right to 1 at its left, a portal is touched by the shortest way from (x, z) to the goal. */
function bestCrossing({ leftX, leftZ, rightX, rightZ }: Portal, x: number, z: number, goal: Point): number {
  const dx = leftX - rightX, dz = leftZ - rightZ;
  const before = Math.abs(side(rightX, rightZ, leftX, leftZ, x, z));
  const beyond = Math.abs(side(rightX, rightZ, leftX, leftZ, goal.x, goal.z));
  const weight = before > 0 ? before / (before + beyond) : 0;
  const run = (x + (goal.x - x) * weight - rightX) * dx + (z + (goal.z - z) * weight - rightZ) * dz;
  return Math.max(0, Math.min(1, run / (dx * dx + dz * dz)));
}
