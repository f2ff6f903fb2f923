import type { Cell } from "./cell.ts";
import { norm, side } from "./convex.ts";
import { TOUCHING } from "./dimensions.ts";
import type { Spot } from "./nav_mesh.ts";

/** Three points that span less than this area are in line. */
const IN_LINE = 1e-9;

/** A point on a taut string from the start. Strings share their beginnings, so a search can branch for free. */
export interface Corner extends Spot {
  previous: Corner | null;
  /** How many corners come before it, and how long the string is up to here. */
  depth: number;
  length: number;
}

/** The taut strings to the two ends of a portal, and the last corner that they share. */
export interface Funnel {
  left: Corner;
  right: Corner;
  apex: Corner;
}

export function firstCorner({ cell, x, z }: Spot): Corner {
  return { cell, x, z, previous: null, depth: 0, length: 0 };
}

export function funnelOf(left: Corner, right: Corner): Funnel {
  let a = left, b = right;
  while (a !== b) {
    if (a.depth > b.depth) a = a.previous!;
    else b = b.previous!;
  }
  return { left, right, apex: a };
}

/** The last corner on the way to a point in the cell beyond the funnel's mouth. */
export function cornerBefore({ left, right, apex }: Funnel, x: number, z: number): Corner {
  for (let at = left; at !== apex; at = at.previous!) {
    if (side(at.previous!.x, at.previous!.z, at.x, at.z, x, z) > IN_LINE) return at;
  }
  for (let at = right; at !== apex; at = at.previous!) {
    if (side(at.previous!.x, at.previous!.z, at.x, at.z, x, z) < -IN_LINE) return at;
  }
  return apex;
}

/** Draws the string on to such a point. */
export function stringTo(funnel: Funnel, cell: Cell, x: number, z: number): Corner {
  const previous = cornerBefore(funnel, x, z), leg = norm(x - previous.x, z - previous.z);
  return leg < TOUCHING ? previous : { cell, x, z, previous, depth: previous.depth + 1, length: previous.length + leg };
}

/** The corners of a string, from the start. */
export function cornersTo(last: Corner): Spot[] {
  const corners: Spot[] = [];
  for (let at: Corner | null = last; at; at = at.previous) corners.push(at);
  return corners.reverse();
}
