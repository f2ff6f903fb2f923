import type { CompactHeightfield } from "navcat";
import { rectangle } from "./convex.ts";
import { MAX_SLOPE } from "./dimensions.ts";
import type { Patch } from "./floor.ts";
import { heightOf, type Span, spansOf, stepFrom, TOWARDS_X, TOWARDS_Z } from "./voxels.ts";

/** How far a sloping patch may be from the spans it stands for, in voxels. */
const SLOPE_ERROR = 1.5;

/** A level rectangle of this many spans is kept as it is, rather than tilted to take in more. */
const LEVEL_ENOUGH = 16;

/** Spans that lie in one plane, which rises by the slopes from one span to the next, in metres. */
interface Sheet {
  rows: Span[][];
  riseX: number;
  riseZ: number;
}

/**
 * Covers the spans with flat rectangles. navcat's own polygons ignore height, and the detail mesh that
 * restores it was out by up to 1 m beside a stair that runs at an angle to the grid.
 */
export function voxelPatches(field: CompactHeightfield, snap: (y: number) => number): Patch[] {
  const { cellSize, bounds: [left, , top] } = field;
  const taken = new Uint8Array(field.spanCount);
  const patches: Patch[] = [];
  for (const first of spansOf(field)) {
    if (taken[first.index]) continue;
    let sheet = growSheet(field, taken, first, 0);
    if (sizeOf(sheet) < LEVEL_ENOUGH) {
      const sloping = growSheet(field, taken, first, SLOPE_ERROR * field.cellHeight);
      if (sizeOf(sloping) > 2 * sizeOf(sheet)) sheet = sloping;
    }
    for (const row of sheet.rows) for (const span of row) taken[span.index] = 1;
    const minX = left + first.column * cellSize, maxX = left + (first.column + sheet.rows[0].length) * cellSize;
    const minZ = top + first.row * cellSize, maxZ = top + (first.row + sheet.rows.length) * cellSize;
    patches.push({
      corners: rectangle({ minX, minZ, maxX, maxZ }),
      surface: {
        x: minX + cellSize / 2,
        y: snap(heightOf(field, first)),
        z: minZ + cellSize / 2,
        slopeX: sheet.riseX / cellSize,
        slopeZ: sheet.riseZ / cellSize,
      },
    });
  }
  return patches;
}

function sizeOf({ rows }: Sheet): number {
  return rows.length * rows[0].length;
}

/** Grows along x and then along z, for as long as some plane through the first span is within `error` of all. */
function growSheet(field: CompactHeightfield, taken: Uint8Array, first: Span, error: number): Sheet {
  const base = heightOf(field, first), steepest = MAX_SLOPE * field.cellSize;
  const next = (span: Span, direction: number): Span | null => {
    const found = stepFrom(field, span, direction);
    return found && !taken[found.index] ? found : null;
  };
  const alongX = new RiseRange(steepest, error), alongZ = new RiseRange(steepest, error);
  const rows = [[first]];
  for (let span = next(first, TOWARDS_X); span; span = next(span, TOWARDS_X)) {
    if (!alongX.admit([heightOf(field, span) - base], rows[0].length)) break;
    rows[0].push(span);
  }
  const riseX = alongX.rise;
  while (true) {
    const row = rows[rows.length - 1].map((span) => next(span, TOWARDS_Z));
    if (!row.every((span) => span !== null)) break;
    if (!alongZ.admit(row.map((span, i) => heightOf(field, span) - base - riseX * i), rows.length)) break;
    rows.push(row);
  }
  return { rows, riseX, riseZ: alongZ.rise };
}

/** The rises from span to span that fit all the heights seen so far. */
class RiseRange {
  #least: number;
  #most: number;
  readonly #error: number;

  constructor(steepest: number, error: number) {
    this.#least = -steepest;
    this.#most = steepest;
    this.#error = error;
  }

  get rise(): number {
    return this.#least <= 0 && this.#most >= 0 ? 0 : (this.#least + this.#most) / 2;
  }

  /** Narrows the range to fit heights that are `spans` away, or returns false and stays as it is. */
  admit(heights: readonly number[], spans: number): boolean {
    const least = Math.max(this.#least, (Math.max(...heights) - this.#error) / spans);
    const most = Math.min(this.#most, (Math.min(...heights) + this.#error) / spans);
    if (least > most) return false;
    this.#least = least;
    this.#most = most;
    return true;
  }
}
