import { type Bounds, boundsOf, overlap } from "./bounds.ts";
import { type Convex, divide, type HalfPlane, norm } from "./convex.ts";
import { TOUCHING } from "./dimensions.ts";
import type { Patch, Surface } from "./floor.ts";
import { sharedEdge } from "./shared_edge.ts";

/** A convex piece of floor, anywhere in which a walker's centre can be. */
export interface Piece extends Patch {
  bounds: Bounds;
  /** The doors that must be open for a body to fit here. */
  doors: readonly string[];
}

/** The way out of one cell into the next. Its ends are named as seen by someone walking through. */
export interface Portal {
  to: Cell;
  rightX: number;
  rightZ: number;
  leftX: number;
  leftZ: number;
  /** The last search to come through, and the shortest ways it had to each end. */
  search: number;
  toLeft: number;
  toRight: number;
}

/** A piece that is joined to its neighbours. */
export interface Cell extends Piece {
  /** The portals within its own tile. */
  inner: Portal[];
  /** The portals into neighbouring tiles too. Only `NavMesh.portalsOf` keeps these current. */
  portals: readonly Portal[];
  seams: Seam[];
  /** The last flood to come through. */
  flood: number;
}

/** A cell's contact with the tile next to its own. */
export interface Seam {
  column: number;
  row: number;
  /** The cells that the portals were made for. */
  joinedTo: readonly Cell[] | null;
  portals: Portal[];
}

/** A convex shape that applies to floors higher than `low` and lower than `high`. */
export interface Cutter {
  planes: readonly HalfPlane[];
  bounds: Bounds;
  low: number;
  high: number;
}

/** Decides which cells are closed to a walker. */
export type Barred = (cell: Cell) => boolean;

export const NOTHING_BARRED: Barred = () => false;

export function barredBy(shutDoors: ReadonlySet<string>): Barred {
  return (cell) => cell.doors.length > 0 && cell.doors.some((door) => shutDoors.has(door));
}

export function pieceOf(corners: Convex, surface: Surface, doors: readonly string[]): Piece {
  return { corners, surface, bounds: boundsOf(corners), doors };
}

/** Removes what lies within the cutter, or if it stands for a door, marks it. */
export function cut(pieces: readonly Piece[], cutter: Cutter, door?: string): Piece[] {
  const result: Piece[] = [];
  for (const piece of pieces) {
    const shape = overlap(piece.bounds, cutter.bounds) ? shapeOn(piece.surface, cutter) : null;
    const parts = shape && divide(piece.corners, shape);
    if (!parts) {
      result.push(piece);
      continue;
    }
    for (const corners of parts.outside) result.push(pieceOf(corners, piece.surface, piece.doors));
    if (door !== undefined) result.push(pieceOf(parts.inside, piece.surface, [...piece.doors, door]));
  }
  return result;
}

/** On a slope, the cutter's range of heights becomes two more sides. */
function shapeOn(surface: Surface, { planes, low, high }: Cutter): readonly HalfPlane[] | null {
  const slope = norm(surface.slopeX, surface.slopeZ);
  if (slope < TOUCHING) return surface.y > low && surface.y < high ? planes : null;
  const nx = surface.slopeX / slope, nz = surface.slopeZ / slope;
  const here = nx * surface.x + nz * surface.z;
  return [
    ...planes,
    { nx, nz, limit: here + (high - surface.y) / slope },
    { nx: -nx, nz: -nz, limit: -here - (low - surface.y) / slope },
  ];
}

export function portalBetween(from: Cell, to: Cell): Portal | null {
  const edge = overlap(from.bounds, to.bounds, TOUCHING) && sharedEdge(from, to);
  if (!edge) return null;
  return { to, rightX: edge.ax, rightZ: edge.az, leftX: edge.bx, leftZ: edge.bz, search: 0, toLeft: 0, toRight: 0 };
}

export function reversed({ rightX, rightZ, leftX, leftZ }: Portal, to: Cell): Portal {
  return { to, rightX: leftX, rightZ: leftZ, leftX: rightX, leftZ: rightZ, search: 0, toLeft: 0, toRight: 0 };
}
