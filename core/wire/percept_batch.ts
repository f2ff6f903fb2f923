// The percepts of entities in one tick, as columns. They name fields but carry no stored values: a reader takes those
// from its store, which must stand as it did when they were perceived.
import type { Json } from "../basics/json.ts";
import type { SenseData } from "./notices.ts";
import { Rows } from "./rows.ts";

/** The columns of a look, which is what one subscription brought, and of a percept. */
export const LOOK = { observer: 0, subscription: 1, percepts: 2, width: 3 } as const;
export const PERCEPT = { entity: 0, kind: 1, fields: 2, distance: 3, angle: 4, clarity: 5, width: 6 } as const;

export const PERCEPT_TYPES = ["entered", "updated", "left", "missing"] as const;
export const ENTERED = 0, UPDATED = 1, LEFT = 2, MISSING = 3;

export interface PerceptBatch {
  looks: Float64Array;
  /** Look after look. An entity is a slot, or below 0 one of the `gone`. A kind is a type and a sense in one number. */
  percepts: Float64Array;
  senses: readonly string[];
  fields: readonly (readonly string[])[];
  /** Entities that may no longer be in the store. */
  gone: readonly (readonly [id: string, concept: string])[];
  computed: readonly (readonly [slot: number, field: string, value: Json])[];
}

export const NO_PERCEPTS: PerceptBatch = {
  looks: new Float64Array(0),
  percepts: new Float64Array(0),
  senses: [],
  fields: [],
  gone: [],
  computed: [],
};

/** Sense data in which the sense is a place in the batch's `senses`. */
export interface NumberedSenseData extends Omit<SenseData, "sense"> {
  sense: number;
}

export class PerceptWriter {
  readonly #looks = new Rows(LOOK.width);
  readonly #percepts = new Rows(PERCEPT.width);
  readonly #fields = new Map<readonly string[], number>();
  #gone: [string, string][] = [];
  #lookStart = 0;

  /** Lists of fields are told apart by identity, so pass the same array for the same names where that is easy. */
  add(type: number, slot: number, fields: readonly string[], data: NumberedSenseData): void {
    let list = this.#fields.get(fields);
    if (list === undefined) this.#fields.set(fields, list = this.#fields.size);
    const row = this.#percepts.add(), { cells } = this.#percepts;
    cells[row + PERCEPT.entity] = slot;
    cells[row + PERCEPT.kind] = data.sense * PERCEPT_TYPES.length + type;
    cells[row + PERCEPT.fields] = list;
    cells[row + PERCEPT.distance] = data.distance;
    cells[row + PERCEPT.angle] = data.angle;
    cells[row + PERCEPT.clarity] = data.clarity;
  }

  /** What stands for the slot of an entity that may have none. */
  gone({ id, concept }: { id: string; concept: string }): number {
    return -this.#gone.push([id, concept]);
  }

  /** Says whose the percepts are that were added since the last look. */
  endLook(observer: number, subscription: number): void {
    if (this.#percepts.count === this.#lookStart) return;
    const row = this.#looks.add(), { cells } = this.#looks;
    cells[row + LOOK.observer] = observer;
    cells[row + LOOK.subscription] = subscription;
    cells[row + LOOK.percepts] = this.#percepts.count - this.#lookStart;
    this.#lookStart = this.#percepts.count;
  }

  take(senses: PerceptBatch["senses"], computed: PerceptBatch["computed"]): PerceptBatch {
    if (this.#looks.count === 0) return NO_PERCEPTS;
    const [looks, percepts] = [this.#looks.copy(), this.#percepts.copy()];
    const batch = { looks, percepts, senses, fields: [...this.#fields.keys()], gone: this.#gone, computed };
    this.#looks.count = this.#percepts.count = this.#lookStart = 0;
    this.#fields.clear();
    this.#gone = [];
    return batch;
  }
}

/** The looks of those observers, by slot, that are wanted. */
export function selectLooks(batch: PerceptBatch, isWanted: (observer: number) => boolean): PerceptBatch {
  const { looks, percepts } = batch;
  const wanted = new Uint8Array(looks.length / LOOK.width);
  let lookCount = 0, perceptCount = 0;
  for (let look = 0; look < wanted.length; look++) {
    if (!isWanted(looks[look * LOOK.width + LOOK.observer])) continue;
    wanted[look] = 1;
    lookCount++;
    perceptCount += looks[look * LOOK.width + LOOK.percepts];
  }
  if (lookCount === 0) return NO_PERCEPTS;
  if (lookCount === wanted.length) return batch;

  const keptLooks = new Float64Array(lookCount * LOOK.width),
    keptPercepts = new Float64Array(perceptCount * PERCEPT.width);
  let lookEnd = 0, perceptEnd = 0;
  for (let look = 0, start = 0; look < looks.length; look += LOOK.width) {
    const end = start + looks[look + LOOK.percepts] * PERCEPT.width;
    if (wanted[look / LOOK.width]) {
      for (let cell = look; cell < look + LOOK.width; cell++) keptLooks[lookEnd++] = looks[cell];
      for (let cell = start; cell < end; cell++) keptPercepts[perceptEnd++] = percepts[cell];
    }
    start = end;
  }
  return { ...batch, looks: keptLooks, percepts: keptPercepts };
}
