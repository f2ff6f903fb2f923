import type { Concept, Entity, EntityRecord } from "../ontology/concept.ts";
import { type Json, type JsonMap, sameJson } from "../basics/json.ts";
import type { Vec2, Vec3 } from "../basics/space.ts";
import type { Ontology } from "../ontology/ontology.ts";
import { Neighbours } from "./neighbours.ts";
import { Poses } from "./poses.ts";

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
  readonly poses: Poses = new Poses();
  readonly neighbours: Neighbours = new Neighbours(this);
  readonly #entities = new Map<string, EntityRecord>();
  readonly #byConcept = new Map<string, Set<EntityRecord>>();
  readonly #slotOf = new Map<object, number>();
  readonly #inSlot: (EntityRecord | undefined)[] = [];
  readonly #freeSlots = new Set<number>();
  readonly #listeners = new Set<ChangeListener>();
  readonly #moveListeners = new Set<ChangeListener>();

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

  /** A small number that is the entity's own while it exists, and the same in every replica. */
  slotOf(entity: { readonly id: string }): number {
    return this.#slotOf.get(entity)!;
  }

  inSlot(slot: number): EntityRecord | undefined {
    return this.#inSlot[slot];
  }

  /**
   * Returns a function that stops the listening. Hearing of every step of every walker is costly, so a listener that
   * can do without, or can ask `poses` instead, says `moves: false`.
   */
  listen(listener: ChangeListener, { moves = true } = {}): () => void {
    this.#listeners.add(listener);
    if (moves) this.#moveListeners.add(listener);
    return () => void (this.#listeners.delete(listener), this.#moveListeners.delete(listener));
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

  /** A body's step or turn. It does what `set` would, many times faster. */
  move(slot: number, at: Vec3, velocity: Vec2, facing: Vec2): void {
    const { poses } = this, body = this.#inSlot[slot] as Record<string, unknown>;
    const placed = poses.setPlace(slot, at), paced = poses.setVelocity(slot, velocity);
    const turned = poses.setFacing(slot, facing);
    if (!placed && !paced && !turned) return;
    if (placed) body.at = at;
    if (paced) body.velocity = velocity;
    if (turned) body.facing = facing;
    poses.stamp(slot);
    this.neighbours.file(slot);
    if (this.#moveListeners.size === 0) return;
    const values: Record<string, Json> = {};
    if (placed) values.at = at;
    if (paced) values.velocity = velocity;
    if (turned) values.facing = facing;
    for (const listener of this.#moveListeners) listener(["set", body.id as string, values], body as EntityRecord);
  }

  /** A replica is told the `slot` of an entity that is added. */
  apply(change: Change, slot?: number): void {
    const entity = change[0] === "add" ? { ...change[1] } : this.#entities.get(change[1])!;
    if (change[0] === "set") this.#copyPose(Object.assign(entity, change[2]), change[2]);
    else if (change[0] === "add") {
      this.#index(entity, slot ?? this.#freeSlots.values().next().value ?? this.#inSlot.length);
    } else this.#unindex(entity);
    for (const listener of this.#listeners) listener(change, entity);
    if (change[0] === "remove") this.#slotOf.delete(entity);
  }

  #copyPose(entity: EntityRecord, { at, velocity, facing }: JsonMap): void {
    const slot = this.slotOf(entity);
    if (Array.isArray(velocity)) this.poses.setVelocity(slot, velocity as unknown as Vec2);
    if (Array.isArray(facing)) this.poses.setFacing(slot, facing as unknown as Vec2);
    if (!Array.isArray(at)) return;
    this.poses.setPlace(slot, at as unknown as Vec3);
    this.neighbours.file(slot);
  }

  #index(entity: EntityRecord, slot: number): void {
    this.#entities.set(entity.id, entity);
    for (const name of this.ontology.get(entity.concept).lineage) {
      this.#byConcept.set(name, (this.#byConcept.get(name) ?? new Set()).add(entity));
    }
    this.#freeSlots.delete(slot);
    this.#slotOf.set(entity, slot);
    this.#inSlot[slot] = entity;
    this.poses.reset(slot);
    this.#copyPose(entity, entity);
  }

  #unindex(entity: EntityRecord): void {
    this.#entities.delete(entity.id);
    for (const name of this.ontology.get(entity.concept).lineage) this.#byConcept.get(name)!.delete(entity);
    const slot = this.slotOf(entity);
    this.#inSlot[slot] = undefined;
    this.#freeSlots.add(slot);
    this.poses.reset(slot);
    this.neighbours.unfile(slot);
  }
}

const NONE: ReadonlySet<EntityRecord> = new Set();
