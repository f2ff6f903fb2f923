import type { Vec2, Vec3 } from "../basics/space.ts";

/** A row is the place, the velocity and the facing, and then the stamp. When packed, the slot stands for the stamp. */
const X = 0, Y = 1, Z = 2, VELOCITY_X = 3, VELOCITY_Z = 4, FACING_X = 5, FACING_Z = 6, STAMP = 7, SLOT = 7;
const ROW = 8;
const FIRST_CAPACITY = 256;

/** Where each entity is and which way it faces, by slot, in a form that is quick to scan, send and hash. */
export class Poses {
  /** Rises with every move, which is stamped with it. */
  version = 0;
  #rows = new Float64Array(FIRST_CAPACITY * ROW);
  #packed = new Float64Array(0);
  #slots = 0;

  x(slot: number): number {
    return this.#rows[slot * ROW + X];
  }

  y(slot: number): number {
    return this.#rows[slot * ROW + Y];
  }

  z(slot: number): number {
    return this.#rows[slot * ROW + Z];
  }

  facingX(slot: number): number {
    return this.#rows[slot * ROW + FACING_X];
  }

  facingZ(slot: number): number {
    return this.#rows[slot * ROW + FACING_Z];
  }

  /** Whether the entity has walked or turned since `version` had this value. Being put somewhere does not count. */
  hasMovedSince(slot: number, version: number): boolean {
    return this.#rows[slot * ROW + STAMP] > version;
  }

  /** Empties a slot, making room for it if need be. */
  reset(slot: number): void {
    this.#slots = Math.max(this.#slots, slot + 1);
    if (this.#slots * ROW > this.#rows.length) {
      const grown = new Float64Array(2 * this.#slots * ROW);
      grown.set(this.#rows);
      this.#rows = grown;
    }
    this.#rows.fill(0, slot * ROW, (slot + 1) * ROW);
  }

  /** Like the two below, it tells whether the value is new. */
  setPlace(slot: number, at: Vec3): boolean {
    const rows = this.#rows, row = slot * ROW, y = at[1], isNew = rows[row + Y] !== y;
    rows[row + Y] = y + 0;
    return this.#setPair(row + X, row + Z, at[0], at[2]) || isNew;
  }

  setVelocity(slot: number, velocity: Vec2): boolean {
    return this.#setPair(slot * ROW + VELOCITY_X, slot * ROW + VELOCITY_Z, velocity[0], velocity[1]);
  }

  setFacing(slot: number, facing: Vec2): boolean {
    return this.#setPair(slot * ROW + FACING_X, slot * ROW + FACING_Z, facing[0], facing[1]);
  }

  stamp(slot: number): void {
    this.#rows[slot * ROW + STAMP] = ++this.version;
  }

  /** The present poses of those that have moved since a version. The next call overwrites the result. */
  packSince(version: number, wanted?: (slot: number) => boolean): Float64Array {
    const rows = this.#rows, slots = version === this.version ? 0 : this.#slots;
    if (this.#packed.length < rows.length) this.#packed = new Float64Array(rows.length);
    const packed = this.#packed;
    let end = 0;
    for (let slot = 0; slot < slots; slot++) {
      if (rows[slot * ROW + STAMP] <= version || (wanted && !wanted(slot))) continue;
      for (let column = 0; column < SLOT; column++) packed[end + column] = rows[slot * ROW + column];
      packed[end + SLOT] = slot;
      end += ROW;
    }
    return packed.subarray(0, end);
  }

  /** Adding 0 turns -0 into 0, as a trip through JSON does, so that the bytes do not depend on where a plugin ran. */
  #setPair(first: number, second: number, x: number, z: number): boolean {
    const rows = this.#rows;
    if (rows[first] === x && rows[second] === z) return false;
    rows[first] = x + 0;
    rows[second] = z + 0;
    return true;
  }
}

/** Reads what `packSince` made, as frozen values. */
export function unpackPoses(
  packed: Float64Array,
  each: (slot: number, at: Vec3, velocity: Vec2, facing: Vec2) => void,
): void {
  const { freeze } = Object;
  for (let row = 0; row < packed.length; row += ROW) {
    each(
      packed[row + SLOT] | 0,
      freeze([packed[row + X], packed[row + Y], packed[row + Z]] as const),
      freeze([packed[row + VELOCITY_X], packed[row + VELOCITY_Z]] as const),
      freeze([packed[row + FACING_X], packed[row + FACING_Z]] as const),
    );
  }
}
