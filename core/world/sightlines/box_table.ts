import type { Vec3 } from "../../basics/space.ts";
import type { Box } from "../../wire/layout.ts";

/** Boxes are this much larger all round, in metres, so that no line slips between two that only touch. */
const SEAM = 1e-7;

/** The answer for a line that does not meet a box. */
export const MISS = Infinity;

const [X, Y, Z, COS, SIN, HALF_LENGTH, HALF_HEIGHT, HALF_WIDTH, STRIDE] = [0, 1, 2, 3, 4, 5, 6, 7, 8];

/** The points `from + t * delta` for `t` from `start` to `end`. */
export interface Line {
  from: Vec3;
  delta: Vec3;
  start: number;
  end: number;
}

/** Boxes packed for testing against lines. */
export class BoxTable {
  readonly #rows: Float64Array;

  constructor(boxes: readonly Box[]) {
    this.#rows = new Float64Array(boxes.length * STRIDE);
    boxes.forEach(({ at, size, facing }, index) => {
      const halves = size.map((extent) => extent / 2 + SEAM);
      this.#rows.set([at[0], at[1] + size[1] / 2, at[2], facing[0], facing[1], ...halves], index * STRIDE);
    });
  }

  /** The `t` at which a line is first inside a box, or `MISS`. */
  entry(index: number, { from, delta, start, end }: Line): number {
    const rows = this.#rows, row = index * STRIDE;
    const x = from[0] - rows[row + X], z = from[2] - rows[row + Z];
    const cos = rows[row + COS], sin = rows[row + SIN];

    // Dividing by zero gives infinities of the right sign for a line parallel to a face.
    const across = z * cos - x * sin, perAcross = 1 / (delta[2] * cos - delta[0] * sin);
    let middle = -across, reach = perAcross < 0 ? -rows[row + HALF_WIDTH] : rows[row + HALF_WIDTH];
    let enter = Math.max(start, (middle - reach) * perAcross), leave = Math.min(end, (middle + reach) * perAcross);
    if (enter > leave) return MISS;

    const perAlong = 1 / (delta[0] * cos + delta[2] * sin);
    middle = -(x * cos + z * sin);
    reach = perAlong < 0 ? -rows[row + HALF_LENGTH] : rows[row + HALF_LENGTH];
    enter = Math.max(enter, (middle - reach) * perAlong);
    leave = Math.min(leave, (middle + reach) * perAlong);
    if (enter > leave) return MISS;

    const perUp = 1 / delta[1];
    middle = rows[row + Y] - from[1];
    reach = perUp < 0 ? -rows[row + HALF_HEIGHT] : rows[row + HALF_HEIGHT];
    enter = Math.max(enter, (middle - reach) * perUp);
    leave = Math.min(leave, (middle + reach) * perUp);
    return enter <= leave ? enter : MISS;
  }
}
