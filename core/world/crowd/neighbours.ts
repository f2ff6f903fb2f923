import type { Bodies } from "./bodies.ts";

/** The grid has squares of 1 m and wraps round after this many, so it needs no bounds. A power of two. */
const SQUARES = 64;

/** People whose feet differ by more than this in height are on different storeys, in metres. */
const SAME_STOREY = 1.5;

/** Nobody heeds more people than this at once. A packed crowd has about half as many within range. */
const MAX_NEIGHBOURS = 128;

/** Finds the people around one body. The columns hold the result of the last `gather`. */
export class Neighbours {
  count = 0;
  readonly body: Int32Array = new Int32Array(MAX_NEIGHBOURS);
  /** The unit direction to each. */
  readonly towardsX: Float64Array = new Float64Array(MAX_NEIGHBOURS);
  readonly towardsZ: Float64Array = new Float64Array(MAX_NEIGHBOURS);
  readonly distance: Float64Array = new Float64Array(MAX_NEIGHBOURS);
  readonly #bodies: Bodies;
  readonly #starts = new Int32Array(SQUARES * SQUARES + 1);
  #sorted = new Int32Array(0);
  #largestRadius = 0;

  constructor(bodies: Bodies) {
    this.#bodies = bodies;
  }

  /** Sorts everyone into the grid. */
  refresh(): void {
    const { count, x, z, radius } = this.#bodies;
    const starts = this.#starts.fill(0);
    if (this.#sorted.length < count) this.#sorted = new Int32Array(x.length);
    this.#largestRadius = 0;
    for (let i = 0; i < count; i++) {
      starts[square(Math.floor(x[i]), Math.floor(z[i]))]++;
      this.#largestRadius = Math.max(this.#largestRadius, radius[i]);
    }
    for (let i = 1; i < starts.length; i++) starts[i] += starts[i - 1];
    for (let i = 0; i < count; i++) this.#sorted[--starts[square(Math.floor(x[i]), Math.floor(z[i]))]] = i;
  }

  /** Finds those within `range` metres, from skin to skin, of the point `aheadX`, `aheadZ` away from a body. */
  gather(self: number, aheadX: number, aheadZ: number, range: number): void {
    const { x, y, z, radius } = this.#bodies;
    const starts = this.#starts, sorted = this.#sorted;
    const ownX = x[self], ownY = y[self], ownZ = z[self], centreX = ownX + aheadX, centreZ = ownZ + aheadZ;
    const ownReach = range + radius[self], reach = Math.min(ownReach + this.#largestRadius, SQUARES / 2 - 1);
    const firstColumn = Math.floor(centreX - reach), lastColumn = Math.floor(centreX + reach);
    let count = 0;
    for (let row = Math.floor(centreZ - reach); row <= centreZ + reach; row++) {
      for (let column = firstColumn; column <= lastColumn; column++) {
        const key = square(column, row);
        for (let slot = starts[key], end = starts[key + 1]; slot < end && count < MAX_NEIGHBOURS; slot++) {
          const other = sorted[slot];
          const offX = x[other] - centreX, offZ = z[other] - centreZ, limit = ownReach + radius[other];
          if (offX * offX + offZ * offZ > limit * limit || other === self) continue;
          if (Math.abs(y[other] - ownY) > SAME_STOREY) continue;
          const dx = x[other] - ownX, dz = z[other] - ownZ, distance = Math.sqrt(dx * dx + dz * dz);
          this.body[count] = other;
          this.distance[count] = distance;
          if (distance > 1e-9) {
            this.towardsX[count] = dx / distance;
            this.towardsZ[count] = dz / distance;
          } else this.#partWays(count, self, other);
          count++;
        }
      }
    }
    this.count = count;
  }

  /** Forgets one of those found, by moving the last into its place. */
  drop(index: number): void {
    const last = --this.count;
    this.body[index] = this.body[last];
    this.towardsX[index] = this.towardsX[last];
    this.towardsZ[index] = this.towardsZ[last];
    this.distance[index] = this.distance[last];
  }

  /** Two people on one spot get opposite directions, which differ from pair to pair. */
  #partWays(index: number, self: number, other: number): void {
    const turn = ((self + other) * 0.618) % 2 - 1;
    const scale = (self < other ? 1 : -1) / (1 + turn * turn);
    this.towardsX[index] = (1 - turn * turn) * scale;
    this.towardsZ[index] = 2 * turn * scale;
  }
}

function square(column: number, row: number): number {
  return (row & (SQUARES - 1)) * SQUARES + (column & (SQUARES - 1));
}
