const FIRST_CAPACITY = 64;

const COLUMNS = ["x", "y", "z", "radius", "wishX", "wishZ", "remaining", "heldFor"] as const;

/** What people need to know of one another, in columns, since each looks at dozens of others every step. */
export class Bodies {
  count = 0;
  x: Float64Array = new Float64Array(FIRST_CAPACITY);
  y: Float64Array = new Float64Array(FIRST_CAPACITY);
  z: Float64Array = new Float64Array(FIRST_CAPACITY);
  radius: Float64Array = new Float64Array(FIRST_CAPACITY);
  /** The unit direction in which each wants to go, or zero for someone with nowhere to go. */
  wishX: Float64Array = new Float64Array(FIRST_CAPACITY);
  wishZ: Float64Array = new Float64Array(FIRST_CAPACITY);
  /** How far each still has to go, in metres. */
  remaining: Float64Array = new Float64Array(FIRST_CAPACITY);
  /** For how many seconds each has been held up. It wears off once the way is free. */
  heldFor: Float64Array = new Float64Array(FIRST_CAPACITY);

  /** Adds a body of zeros, and returns its index. */
  add(): number {
    for (const name of COLUMNS) {
      if (this.count === this[name].length) {
        const grown = new Float64Array(2 * this.count);
        grown.set(this[name]);
        this[name] = grown;
      }
      this[name][this.count] = 0;
    }
    return this.count++;
  }

  /** Removes a body by moving the last into its place. */
  remove(index: number): void {
    this.count--;
    for (const name of COLUMNS) this[name][index] = this[name][this.count];
  }
}
