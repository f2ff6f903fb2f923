import type { EntityRecord } from "../ontology/concept.ts";
import type { Vec3 } from "../basics/space.ts";
import type { Store } from "./store.ts";

const CELL_METRES = 6;
const CELLS_PER_ROW = 2 ** 22;

/** Finds the entities of a concept that may be near a place. Callers measure the distance themselves. */
export class Neighbours {
  readonly #cells = new Map<number, Set<EntityRecord>>();
  readonly #cellOf = new Map<EntityRecord, number>();

  constructor(private readonly store: Store) {
    store.listen((change, entity) => {
      if (change[0] === "remove") this.#file(entity, undefined);
      else if (change[0] === "add" || "at" in change[2]) {
        this.#file(entity, keyOf(cell(entity.at[0]), cell(entity.at[2])));
      }
    });
  }

  around(at: Vec3, metres: number, concept: string): Iterable<EntityRecord> {
    const members = this.store.named(concept);
    const [west, east, north, south] = [at[0] - metres, at[0] + metres, at[2] - metres, at[2] + metres].map(cell);
    if (!(members.size > (east - west + 1) * (south - north + 1))) return members;
    const found: EntityRecord[] = [];
    for (let column = west; column <= east; column++) {
      for (let row = north; row <= south; row++) {
        for (const entity of this.#cells.get(keyOf(column, row)) ?? []) if (members.has(entity)) found.push(entity);
      }
    }
    return found;
  }

  #file(entity: EntityRecord, key: number | undefined): void {
    const old = this.#cellOf.get(entity);
    if (old === key) return;
    if (old !== undefined) {
      const members = this.#cells.get(old)!;
      if (members.delete(entity) && members.size === 0) this.#cells.delete(old);
    }
    if (key === undefined) return void this.#cellOf.delete(entity);
    this.#cellOf.set(entity, key);
    this.#cells.set(key, (this.#cells.get(key) ?? new Set()).add(entity));
  }
}

function cell(metres: number): number {
  return Math.floor(metres / CELL_METRES);
}

function keyOf(column: number, row: number): number {
  return column * CELLS_PER_ROW + row;
}
