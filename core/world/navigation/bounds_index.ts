import { type Bounds, gridKey, overlap } from "./bounds.ts";
import { TILE_SIZE } from "./dimensions.ts";

/** Something that covers more squares than this is kept in a list, so that its size costs no memory. */
const MAX_SQUARES = 256;

/** Finds the things that overlap a rectangle, in the order they were added. */
export class BoundsIndex<T> {
  readonly #items: T[] = [];
  readonly #bounds: Bounds[] = [];
  readonly #squares = new Map<number, number[]>();
  readonly #large: number[] = [];

  add(item: T, bounds: Bounds): void {
    const index = this.#items.push(item) - 1;
    this.#bounds.push(bounds);
    const keys = squaresUnder(bounds);
    if (!keys) this.#large.push(index);
    for (const key of keys ?? []) {
      const square = this.#squares.get(key);
      if (square) square.push(index);
      else this.#squares.set(key, [index]);
    }
  }

  within(bounds: Bounds): T[] {
    const keys = squaresUnder(bounds);
    if (!keys) return this.#items.filter((_, index) => overlap(this.#bounds[index], bounds));
    const found = new Set<number>();
    for (const indices of [this.#large, ...keys.map((key) => this.#squares.get(key) ?? [])]) {
      for (const index of indices) if (overlap(this.#bounds[index], bounds)) found.add(index);
    }
    return [...found].sort((a, b) => a - b).map((index) => this.#items[index]);
  }
}

function squaresUnder(bounds: Bounds): number[] | null {
  const firstColumn = Math.floor(bounds.minX / TILE_SIZE), lastColumn = Math.floor(bounds.maxX / TILE_SIZE);
  const firstRow = Math.floor(bounds.minZ / TILE_SIZE), lastRow = Math.floor(bounds.maxZ / TILE_SIZE);
  const columns = lastColumn - firstColumn + 1, rows = lastRow - firstRow + 1;
  if (!(columns * rows <= MAX_SQUARES)) return null;
  const keys: number[] = [];
  for (let column = 0; column < columns; column++) {
    for (let row = 0; row < rows; row++) keys.push(gridKey(firstColumn + column, firstRow + row));
  }
  return keys;
}
