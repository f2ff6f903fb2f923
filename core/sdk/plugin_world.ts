import type { Concept, Entity, EntityConcept, ValuesOf } from "../ontology/concept.ts";
import { distance, type Position, toVec3, type Vec3 } from "../ontology/space.ts";
import type { Neighbours } from "../wire/neighbours.ts";
import type { ActRequest, ContextChange } from "../wire/requests.ts";
import { TICK_SECONDS, TICKS_PER_SECOND, ticksIn } from "../wire/time.ts";
import { type Backing, WorldHandle } from "./world_handle.ts";

/** The world as a plugin sees it. The entities that it reads are live, and must not be written to. */
export class World extends WorldHandle {
  /** The length of a tick, in seconds. */
  readonly step = TICK_SECONDS;
  readonly #news: () => Pick<ActRequest, "events" | "contextChanges">;
  readonly #neighbours: Neighbours;

  constructor(
    backing: Backing & { neighbours: Neighbours },
    news: () => Pick<ActRequest, "events" | "contextChanges">,
  ) {
    super(backing);
    this.#news = news;
    this.#neighbours = backing.neighbours;
  }

  /** True once in every so many seconds, for a system that need not run each tick. */
  every(seconds: number): boolean {
    return Math.round(this.time * TICKS_PER_SECOND) % ticksIn(seconds) === 0;
  }

  /** The entities of this concept whose centres are within so many metres of a place. */
  near<C extends EntityConcept>(concept: C, at: Position, metres: number): Entity<C>[] {
    const candidates = [...this.#neighbours.around(toVec3(at), metres, concept.name)];
    return candidates.filter((entity) => distance(entity.at, at) <= metres) as Entity<C>[];
  }

  /** The events of this concept that have happened since the last tick. */
  events<E extends Concept<"event">>(event: E): (ValuesOf<E> & { at: Vec3; concept: string })[] {
    return this.#news().events.filter(({ concept }) => this.ontology.isA(concept, event)) as never;
  }

  /** The changes to agents' contexts since the last tick, whoever made them. */
  get contextChanges(): readonly ContextChange[] {
    return this.#news().contextChanges;
  }
}
