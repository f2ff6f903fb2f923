import type { Vec3 } from "../../basics/space.ts";

/** The side of the finest cells in metres; each further tier has cells this many times wider. */
const FINEST_CELL = 4;
const TIER_GROWTH = 4;
/** Cell coordinates wrap round at this many bits, which keeps keys small integers. */
const KEY_BITS = 15;

/** A box along the world's axes. */
export interface Bounds {
  min: Vec3;
  max: Vec3;
}

export function boundsAround(points: readonly Vec3[]): Bounds {
  const min: [number, number, number] = [...points[0]], max: [number, number, number] = [...points[0]];
  for (const point of points) {
    for (let axis = 0; axis < 3; axis++) {
      min[axis] = Math.min(min[axis], point[axis]);
      max[axis] = Math.max(max[axis], point[axis]);
    }
  }
  return { min, max };
}

export function grown({ min, max }: Bounds, by: number): Bounds {
  return { min: [min[0] - by, min[1] - by, min[2] - by], max: [max[0] + by, max[1] + by, max[2] + by] };
}

export function overlap(a: Bounds, b: Bounds): boolean {
  return a.min[0] <= b.max[0] && b.min[0] <= a.max[0] && a.min[2] <= b.max[2] && b.min[2] <= a.max[2] &&
    a.min[1] <= b.max[1] && b.min[1] <= a.max[1];
}

interface Tier<Item> {
  cell: number;
  /** The widest item so far: how far back a search must look for items that start in another cell. */
  widest: number;
  cells: Map<number, Item[]>;
}

/** Finds items by place. Each is filed once, by its lowest corner, in the finest tier whose cells could hold it. */
export class BoundsIndex<Item extends { bounds: Bounds }> {
  readonly #tiers: Tier<Item>[] = [];

  add(item: Item): void {
    const tier = this.#tierFor(item.bounds);
    tier.widest = Math.max(tier.widest, width(item.bounds));
    const key = keyOf(item.bounds, tier.cell);
    if (!tier.cells.get(key)?.push(item)) tier.cells.set(key, [item]);
  }

  /** The item must still have the bounds it was added with. */
  remove(item: Item): void {
    const { cell, cells } = this.#tierFor(item.bounds);
    const key = keyOf(item.bounds, cell);
    const items = cells.get(key)!;
    items.splice(items.indexOf(item), 1);
    if (items.length === 0) cells.delete(key);
  }

  near(bounds: Bounds): Item[] {
    const found: Item[] = [];
    for (const { cell, widest, cells } of this.#tiers) {
      const left = Math.floor((bounds.min[0] - widest) / cell), columns = Math.floor(bounds.max[0] / cell) - left + 1;
      const top = Math.floor((bounds.min[2] - widest) / cell), rows = Math.floor(bounds.max[2] / cell) - top + 1;
      if (columns * rows > cells.size) {
        for (const items of cells.values()) collect(items, bounds, found);
        continue;
      }
      for (let row = 0; row < rows; row++) {
        for (let column = 0; column < columns; column++) {
          const items = cells.get(cellKey(left + column, top + row));
          if (items) collect(items, bounds, found);
        }
      }
    }
    return found;
  }

  #tierFor(bounds: Bounds): Tier<Item> {
    let cell = FINEST_CELL;
    while (cell < width(bounds)) cell *= TIER_GROWTH;
    let tier = this.#tiers.find((known) => known.cell === cell);
    if (!tier) this.#tiers.push(tier = { cell, widest: 0, cells: new Map() });
    return tier;
  }
}

function collect<Item extends { bounds: Bounds }>(items: readonly Item[], bounds: Bounds, found: Item[]): void {
  for (const item of items) if (overlap(item.bounds, bounds)) found.push(item);
}

function width({ min, max }: Bounds): number {
  return Math.max(max[0] - min[0], max[2] - min[2]);
}

function keyOf({ min }: Bounds, cell: number): number {
  return cellKey(Math.floor(min[0] / cell), Math.floor(min[2] / cell));
}

function cellKey(column: number, row: number): number {
  const mask = (1 << KEY_BITS) - 1;
  return (column & mask) << KEY_BITS | (row & mask);
}
