const FIRST_CAPACITY = 64;

function column(): Float64Array {
  return new Float64Array(FIRST_CAPACITY);
}

/**
 * The numbers of everyone on foot, in columns: each looks at dozens of others every step, and the objects of a large
 * crowd do not fit in the processor's cache.
 */
export class BodyColumns {
  count = 0;
  x: Float64Array = column();
  y: Float64Array = column();
  z: Float64Array = column();
  radius: Float64Array = column();
  /** The unit direction in which each wants to go, or zero for someone with nowhere to go. */
  wishX: Float64Array = column();
  wishZ: Float64Array = column();
  /** The speed that each would like, in m/s. */
  pace: Float64Array = column();
  /** How far each still has to go, in metres. */
  remaining: Float64Array = column();
  /** For how many seconds each has been held up. It wears off once the way is free. */
  heldFor: Float64Array = column();
  /** The unit direction in which each last walked, or zero. */
  headingX: Float64Array = column();
  headingZ: Float64Array = column();
  /** The speed that those around each last allowed, in m/s. */
  lastSpeed: Float64Array = column();
  velocityX: Float64Array = column();
  velocityZ: Float64Array = column();
  /** How far each has lately risen for each metre walked. Negative on the way down. */
  gradient: Float64Array = column();
  /** How far each can go in any direction and certainly stay on the same level cell of the floor, in metres. */
  leeway: Float64Array = column();
  /** Until when each has to be stepped: for ever while walking, and at rest while it shuffles to make room. */
  activeUntil: Float64Array = column();
  /** 1 for those whom the end of this step must report. */
  changed: Float64Array = column();

  // For those who steer with urges: the velocity that these are added to, and the urges themselves.
  courseX: Float64Array = column();
  courseZ: Float64Array = column();
  wander: Float64Array = column();
  separate: Float64Array = column();
  spacing: Float64Array = column();
  topSpeed: Float64Array = column();
  /** The unit direction of a wanderer's whim, and the state of the random stream that turns it. */
  whimX: Float64Array = column();
  whimZ: Float64Array = column();
  luck: Float64Array = column();
  /** Where and when a wanderer last checked that it was getting somewhere. */
  checkedX: Float64Array = column();
  checkedZ: Float64Array = column();
  checkedAt: Float64Array = column();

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

const COLUMNS = Object.keys(new BodyColumns()).filter((name) => name !== "count") as Exclude<
  keyof BodyColumns,
  "count" | "add" | "remove"
>[];
