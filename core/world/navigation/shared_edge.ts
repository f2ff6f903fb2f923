import { norm, side } from "./convex.ts";
import { STEP_HEIGHT, TOUCHING } from "./dimensions.ts";
import { heightOn, type Patch } from "./floor.ts";

/** Patches that differ by more than this in height are not joined. Voxelised stairs need a little over a step. */
const MAX_RISE = STEP_HEIGHT + 0.1;

/** A stretch of a patch's edge, with the patch to the left of a to b. */
export interface SharedEdge {
  ax: number;
  az: number;
  bx: number;
  bz: number;
}

/** Where one can step from a patch to another. Their corners need not coincide. */
export function sharedEdge(patch: Patch, other: Patch): SharedEdge | null {
  const mine = patch.corners, theirs = other.corners;
  for (let i = 0, edge = mine.length - 2; i < mine.length; edge = i, i += 2) {
    const x = mine[edge], z = mine[edge + 1], dx = mine[i] - x, dz = mine[i + 1] - z;
    const length = norm(dx, dz);
    if (length < TOUCHING) continue;
    let from = Infinity, to = -Infinity, separates = true;
    for (let k = 0; k < theirs.length && separates; k += 2) {
      const inward = side(x, z, mine[i], mine[i + 1], theirs[k], theirs[k + 1]) / length;
      if (inward > TOUCHING) separates = false;
      else if (inward >= -TOUCHING) {
        const run = ((theirs[k] - x) * dx + (theirs[k + 1] - z) * dz) / length;
        from = Math.min(from, run);
        to = Math.max(to, run);
      }
    }
    from = Math.max(from, 0);
    to = Math.min(to, length);
    if (!separates || to - from < TOUCHING) continue;
    const ax = x + dx * from / length, az = z + dz * from / length;
    const bx = x + dx * to / length, bz = z + dz * to / length;
    if (rise(patch, other, ax, az) <= MAX_RISE && rise(patch, other, bx, bz) <= MAX_RISE) {
      return { ax, az, bx, bz };
    }
  }
  return null;
}

function rise(patch: Patch, other: Patch, x: number, z: number): number {
  return Math.abs(heightOn(patch.surface, x, z) - heightOn(other.surface, x, z));
}
