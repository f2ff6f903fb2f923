/**
 * A crowd gives a steering command for every body in every tick, so these travel as numbers, apart from the other
 * commands: the action's id, and then the velocity along x and z.
 */
const ENTRY = 3;
/** In m/s along either axis. */
export const MAX_STEERING = 1e7;

/** Collects one tick's steering commands. */
export class SteeringList {
  /** How many it holds. Lowering this takes the last ones back. */
  count = 0;
  #numbers = new Float64Array(64 * ENTRY);

  add(action: number, x: number, z: number): void {
    const start = this.count++ * ENTRY;
    if (start === this.#numbers.length) {
      const grown = new Float64Array(2 * start);
      grown.set(this.#numbers);
      this.#numbers = grown;
    }
    this.#numbers[start] = action;
    this.#numbers[start + 1] = x;
    this.#numbers[start + 2] = z;
  }

  /** Empties the list. The result holds until the next `add`. */
  take(): Float64Array {
    const packed = this.#numbers.subarray(0, this.count * ENTRY);
    this.count = 0;
    return packed;
  }
}

export function countSteering(packed: Float64Array): number {
  return packed.length / ENTRY;
}

export function isSteering(packed: Float64Array): boolean {
  for (let start = 0; start < packed.length; start += ENTRY) {
    const isBounded = Math.abs(packed[start + 1]) <= MAX_STEERING && Math.abs(packed[start + 2]) <= MAX_STEERING;
    if (!isBounded || !Number.isSafeInteger(packed[start])) return false;
  }
  return true;
}

export function unpackSteering(packed: Float64Array, each: (action: number, x: number, z: number) => void): void {
  for (let start = 0; start < packed.length; start += ENTRY) each(packed[start], packed[start + 1], packed[start + 2]);
}
