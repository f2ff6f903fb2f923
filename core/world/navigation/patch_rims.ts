import { type Block, rimBlock } from "./block.ts";
import { boundsOf, overlap } from "./bounds.ts";
import { norm, type Point } from "./convex.ts";
import { TOUCHING } from "./dimensions.ts";
import { heightOn, type Patch } from "./floor.ts";
import { type SharedEdge, sharedEdge } from "./shared_edge.ts";

/** A sloping rim comes in pieces that rise no more than this, or a stair's side would bar the floor below. */
const MAX_RIM_RISE = 0.4;
/** Shorter gaps between two neighbours are rounding errors, in metres. */
const MIN_RIM_LENGTH = 1e-3;

/** The stretches of the patches' edges that lead to no other patch. */
export function patchRims(patches: readonly Patch[]): Block[] {
  const bounds = patches.map((patch) => boundsOf(patch.corners));
  return patches.flatMap((patch, index) => {
    const shared = patches
      .filter((other, i) => other !== patch && overlap(bounds[index], bounds[i], TOUCHING))
      .flatMap((other) => sharedEdge(patch, other) ?? [])
      .sort((a, b) => a.from - b.from);
    const rims: Block[] = [];
    for (let edge = 0; edge < patch.corners.length; edge += 2) {
      rims.push(...edgeRims(patch, edge, shared.filter((stretch) => stretch.edge === edge)));
    }
    return rims;
  });
}

function edgeRims({ corners, surface }: Patch, edge: number, shared: readonly SharedEdge[]): Block[] {
  const next = (edge + 2) % corners.length;
  const dx = corners[next] - corners[edge], dz = corners[next + 1] - corners[edge + 1];
  const length = norm(dx, dz);
  const pointAt = (run: number): Point => ({
    x: corners[edge] + dx * run / length,
    z: corners[edge + 1] + dz * run / length,
  });
  const slope = Math.abs(dx * surface.slopeX + dz * surface.slopeZ) / length;
  const rims: Block[] = [];
  let start = 0;
  for (const { from, to } of [...shared, { from: length, to: length }]) {
    const open = from - start;
    const pieces = open < MIN_RIM_LENGTH ? 0 : Math.max(1, Math.ceil(open * slope / MAX_RIM_RISE));
    for (let piece = 0; piece < pieces; piece++) {
      const a = pointAt(start + open * piece / pieces), b = pointAt(start + open * (piece + 1) / pieces);
      const heights = [heightOn(surface, a.x, a.z), heightOn(surface, b.x, b.z)];
      rims.push(rimBlock(a, b, Math.min(...heights), Math.max(...heights)));
    }
    start = Math.max(start, to);
  }
  return rims;
}
