import type { Block } from "./block.ts";
import type { Convex } from "./convex.ts";

/** A flat surface through a point, which rises by `slopeX` and `slopeZ` a metre. */
export interface Surface {
  x: number;
  y: number;
  z: number;
  slopeX: number;
  slopeZ: number;
}

export function heightOn(surface: Surface, x: number, z: number): number {
  return surface.y + (x - surface.x) * surface.slopeX + (z - surface.z) * surface.slopeZ;
}

export interface Patch {
  corners: Convex;
  surface: Surface;
}

/** What there is to stand on in one tile, before anything is put on it. */
export interface Floor {
  /** These cover the floor, and may reach beyond its rims. */
  patches: Patch[];
  rims: Block[];
  /** Whether a point of a patch is real floor. */
  holds(x: number, y: number, z: number): boolean;
}
