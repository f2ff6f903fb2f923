import { deepFreeze, type Json, type JsonMap } from "../basics/json.ts";
import type { EntityRecord } from "../ontology/concept.ts";
import type { PerceptNotice } from "./notices.ts";
import { LOOK, PERCEPT, PERCEPT_TYPES, type PerceptBatch } from "./percept_batch.ts";
import type { Store } from "./store.ts";

const NO_VALUES: JsonMap = Object.freeze({});

/** Turns a batch into notices, look by look. Only the fields that a percept names are read from the store. */
export function readPercepts(
  batch: PerceptBatch,
  store: Store,
  time: number,
  receive: (observer: EntityRecord, notices: PerceptNotice[]) => void,
): void {
  const { looks, percepts, senses, gone } = batch;
  if (looks.length === 0) return;
  const values = new SharedValues(batch);
  for (let look = 0, row = 0; look < looks.length; look += LOOK.width) {
    const subscription = looks[look + LOOK.subscription] | 0;
    const notices = new Array<PerceptNotice>(looks[look + LOOK.percepts] | 0);
    for (let index = 0; index < notices.length; index++, row += PERCEPT.width) {
      const slot = percepts[row + PERCEPT.entity] | 0, kind = percepts[row + PERCEPT.kind] | 0;
      const entity = slot < 0 ? undefined : store.inSlot(slot)!;
      notices[index] = {
        type: PERCEPT_TYPES[kind % PERCEPT_TYPES.length],
        id: entity ? entity.id : gone[-slot - 1][0],
        concept: entity ? entity.concept : gone[-slot - 1][1],
        values: entity ? values.of(entity, slot, percepts[row + PERCEPT.fields] | 0) : NO_VALUES,
        sense: senses[kind / PERCEPT_TYPES.length | 0],
        distance: percepts[row + PERCEPT.distance],
        angle: percepts[row + PERCEPT.angle],
        clarity: percepts[row + PERCEPT.clarity],
        subscription,
        time,
      };
    }
    receive(store.inSlot(looks[look + LOOK.observer] | 0)!, notices);
  }
}

/** Those who perceive the same fields of an entity share one frozen object. */
class SharedValues {
  readonly #computed = new Map<number, Map<string, Json>>();
  /** By slot: the values that were made last, and for which list of fields. */
  readonly #made: JsonMap[];
  readonly #lists: Int32Array;

  constructor(private readonly batch: PerceptBatch) {
    let entities = 0;
    for (let row = 0; row < batch.percepts.length; row += PERCEPT.width) {
      entities = Math.max(entities, batch.percepts[row + PERCEPT.entity] + 1) | 0;
    }
    this.#made = new Array(entities);
    this.#lists = new Int32Array(entities).fill(-1);
    for (const [slot, field, value] of batch.computed) {
      this.#computed.set(slot, (this.#computed.get(slot) ?? new Map()).set(field, deepFreeze(value)));
    }
  }

  of(entity: EntityRecord, slot: number, list: number): JsonMap {
    const names = this.batch.fields[list];
    if (names.length === 0) return NO_VALUES;
    if (this.#lists[slot] === list) return this.#made[slot];
    const values: Record<string, Json> = {};
    const computed = this.#computed.size === 0 ? undefined : this.#computed.get(slot);
    for (const name of names) values[name] = computed?.has(name) ? computed.get(name)! : entity[name];
    this.#lists[slot] = list;
    this.#made[slot] = values;
    return Object.freeze(values);
  }
}
