import { type CompactHeightfield, getCon, NOT_CONNECTED } from "navcat";
import { type Block, rimBlock } from "./block.ts";
import { distanceToSegment, norm, type Point } from "./convex.ts";
import { heightOf, type Span, spansOf, stepFrom } from "./voxels.ts";

/** How far a rim may stray from its voxels, in cells. Just enough for a diagonal to come out straight. */
const OUTLINE_ERROR = 0.75;

/** A sloping rim comes in pieces that rise no more than this, or a stair's side would bar the floor below. */
const MAX_RIM_RISE = 0.4;

/** The corners of a cell, such that its side in direction d runs from corner d to corner d + 1. */
const CORNERS = [[0, 0], [0, 1], [1, 1], [1, 0], [0, 0]];

interface OutlinePoint extends Point {
  y: number;
}

/** The lines along which the spans end, at a wall or a drop, with the jags of the grid smoothed out. */
export function voxelRims(field: CompactHeightfield): Block[] {
  const traced = new Uint8Array(4 * field.spanCount);
  const rims: Block[] = [];
  for (const span of spansOf(field)) {
    for (let side = 0; side < 4; side++) {
      if (traced[4 * span.index + side] || getCon(field.spans[span.index], side) !== NOT_CONNECTED) continue;
      rims.push(...straighten(trace(field, span, side, traced), OUTLINE_ERROR * field.cellSize));
    }
  }
  return rims;
}

/** Follows the edge of the floor, keeping one hand on it, until it comes to a part that is traced already. */
function trace(field: CompactHeightfield, span: Span, side: number, traced: Uint8Array): OutlinePoint[] {
  const pointAt = (corner: number): OutlinePoint => ({
    x: field.bounds[0] + (span.column + CORNERS[corner][0]) * field.cellSize,
    y: heightOf(field, span),
    z: field.bounds[2] + (span.row + CORNERS[corner][1]) * field.cellSize,
  });
  const outline = [pointAt(side)];
  while (!traced[4 * span.index + side]) {
    traced[4 * span.index + side] = 1;
    const beyond = stepFrom(field, span, side);
    if (beyond) span = beyond;
    else outline.push(pointAt(side + 1));
    side = (side + (beyond ? 3 : 1)) % 4;
  }
  return outline;
}

/** Douglas and Peucker's simplification, which here also halves any piece that rises too far. */
function straighten(outline: readonly OutlinePoint[], error: number): Block[] {
  const rims: Block[] = [];
  const pieces = [[0, outline.length - 1]];
  for (const [first, last] of pieces) {
    const a = outline[first], b = outline[last];
    let split = -1, worst = error, lowest = b.y, highest = b.y;
    for (let i = first + 1; i < last; i++) {
      const { x, y, z } = outline[i];
      const distance = distanceToSegment(a.x, a.z, b.x, b.z, x, z);
      if (distance > worst) [split, worst] = [i, distance];
      lowest = Math.min(lowest, y);
      highest = Math.max(highest, y);
    }
    if (split < 0 && highest - lowest > MAX_RIM_RISE) split = (first + last) >> 1;
    if (split >= 0) pieces.push([first, split], [split, last]);
    else if (norm(b.x - a.x, b.z - a.z) > 0) rims.push(rimBlock(a, b, lowest, highest));
  }
  return rims;
}
