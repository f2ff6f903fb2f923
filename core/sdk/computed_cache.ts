import type { EntityRecord } from "../ontology/concept.ts";
import type { Json } from "../basics/json.ts";
import type { Store } from "../wire/store.ts";
import type { Computation, WorldReader } from "./plugin.ts";

/** What a computation read: entities by id, whether they existed or not, whole concepts, and perhaps the clock. */
interface Reads {
  ids: Set<string>;
  concepts: Set<string>;
  time: boolean;
}

/** Keeps computed values until something that they were worked out from changes, and static ones for ever. */
export class ComputedCache {
  readonly #kept = new WeakMap<EntityRecord, Map<string, { value: Json; reads: Reads; stamp: string }>>();
  readonly #idChangedAt = new Map<string, number>();
  readonly #conceptChangedAt = new Map<string, number>();
  #version = 0;

  constructor(private readonly store: Store) {
    store.listen((change, { id, concept }) => {
      this.#version++;
      if (change[0] === "remove") this.#idChangedAt.delete(id);
      else this.#idChangedAt.set(id, this.#version);
      for (const name of store.ontology.get(concept).lineage) this.#conceptChangedAt.set(name, this.#version);
    });
  }

  valueOf(entity: EntityRecord, { field, value: compute }: Computation, world: WorldReader): Json {
    const fields = this.#kept.get(entity) ?? new Map();
    const kept = fields.get(field);
    const isStatic = this.store.ontology.get(entity.concept).fields[field].static;
    if (kept && (isStatic || (!kept.reads.time && kept.stamp === this.#stampOf(kept.reads)))) return kept.value;

    const reads: Reads = { ids: new Set([entity.id]), concepts: new Set(), time: false };
    const value = compute(entity, watching(world, reads));
    this.#kept.set(entity, fields.set(field, { value, reads, stamp: this.#stampOf(reads) }));
    return value;
  }

  /** It differs once any of what was read has been added, changed or removed. */
  #stampOf({ ids, concepts }: Reads): string {
    const versions = [...ids].map((id) => this.#idChangedAt.get(id));
    return [...versions, ...[...concepts].map((name) => this.#conceptChangedAt.get(name))].join();
  }
}

function watching(world: WorldReader, reads: Reads): WorldReader {
  return {
    ontology: world.ontology,
    get time(): number {
      reads.time = true;
      return world.time;
    },
    get(concept, entity) {
      if (entity !== null) reads.ids.add(typeof entity === "string" ? entity : entity.id);
      return world.get(concept, entity);
    },
    all(concept) {
      reads.concepts.add(concept.name);
      return world.all(concept);
    },
  };
}
