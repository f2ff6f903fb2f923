import type { Concept, Entity, EntityRecord } from "../ontology/concept.ts";
import { type Json, type JsonMap, sameJson } from "../basics/json.ts";
import type { Ontology } from "../ontology/ontology.ts";

/** One change to the entities. Replaying a store's changes in order makes an exact replica. */
export type Change =
  | readonly [type: "add", entity: EntityRecord]
  | readonly [type: "set", id: string, values: JsonMap]
  | readonly [type: "remove", id: string];

/** Told of each change once it is made. `entity` is the live record, or the last state of a removed one. */
export type ChangeListener = (change: Change, entity: EntityRecord) => void;

/**
 * The entities of a world, indexed by concept. Records are updated in place, but their values are only ever
 * replaced. The store checks nothing: whatever reaches it has been validated.
 */
export class Store {
  readonly #entities = new Map<string, EntityRecord>();
  readonly #byConcept = new Map<string, Set<EntityRecord>>();
  readonly #listeners = new Set<ChangeListener>();

  constructor(readonly ontology: Ontology) {}

  get size(): number {
    return this.#entities.size;
  }

  get(id: string): EntityRecord | undefined {
    return this.#entities.get(id);
  }

  /** The entity with this id, if it is of this concept or one below it. */
  find<C extends Concept>(concept: C, id: string): Entity<C> | undefined {
    const entity = this.#entities.get(id);
    return entity && this.is(entity, concept.name) ? entity as Entity<C> : undefined;
  }

  is(entity: { readonly id: string }, concept: string): boolean {
    return this.#byConcept.get(concept)?.has(entity as EntityRecord) ?? false;
  }

  /** The live set of entities of this concept and those below it, oldest first. */
  named(concept: string): ReadonlySet<EntityRecord> {
    return this.#byConcept.get(concept) ?? NONE;
  }

  all<C extends Concept>(concept: C): Entity<C>[] {
    return [...this.named(concept.name)] as Entity<C>[];
  }

  entities(): IterableIterator<EntityRecord> {
    return this.#entities.values();
  }

  /** Returns a function that stops the listening. */
  listen(listener: ChangeListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** The changes that would build this store from nothing. */
  snapshot(): Change[] {
    return [...this.#entities.values()].map((entity) => ["add", { ...entity }]);
  }

  add(entity: EntityRecord): void {
    this.apply(["add", entity]);
  }

  /** Changes those of the values that differ. */
  set(id: string, values: JsonMap): void {
    const entity = this.#entities.get(id)!;
    let changed: Record<string, Json> | undefined;
    for (const name in values) if (!sameJson(entity[name], values[name])) (changed ??= {})[name] = values[name];
    if (changed) this.apply(["set", id, changed]);
  }

  remove(id: string): void {
    this.apply(["remove", id]);
  }

  apply(change: Change): void {
    const entity = change[0] === "add" ? { ...change[1] } : this.#entities.get(change[1])!;
    if (change[0] === "set") Object.assign(entity, change[2]);
    else if (change[0] === "add") this.#index(entity);
    else this.#unindex(entity);
    for (const listener of this.#listeners) listener(change, entity);
  }

  #index(entity: EntityRecord): void {
    this.#entities.set(entity.id, entity);
    for (const name of this.ontology.get(entity.concept).lineage) {
      this.#byConcept.set(name, (this.#byConcept.get(name) ?? new Set()).add(entity));
    }
  }

  #unindex(entity: EntityRecord): void {
    this.#entities.delete(entity.id);
    for (const name of this.ontology.get(entity.concept).lineage) this.#byConcept.get(name)!.delete(entity);
  }
}

const NONE: ReadonlySet<EntityRecord> = new Set();
