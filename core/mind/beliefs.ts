import type { Concept, ValuesOf } from "../ontology/concept.ts";
import type { JsonMap } from "../ontology/json.ts";
import type { PerceptNotice } from "../wire/notices.ts";
import type { Link } from "./link.ts";

/** The longest unrefreshed are forgotten first. */
const MAX_BELIEFS = 20_000;

/** Where a belief comes from. */
export interface Provenance {
  /** A sense, "action" for what an action discovered, or "mind" for what the mind took on by itself. */
  by: string;
  /** When it was last perceived or changed, in simulated seconds. */
  time: number;
  /** Some subscription has it in range at this moment. */
  now: boolean;
}

/** What a mind holds true of an entity. A field that it has not perceived is undefined. */
export type Belief<C extends Concept = Concept> =
  & { readonly id: string; readonly concept: string; readonly sensed: Provenance }
  & Partial<ValuesOf<C>>;

interface Entry {
  concept: string;
  values: JsonMap;
  by: string;
  time: number;
  /** The subscriptions that have it in range. */
  watchers: Set<number>;
}

/** A mind's memory of entities. It changes only through percepts, discoveries and the mind's own word. */
export class Beliefs {
  readonly #entries = new Map<string, Entry>();

  constructor(private readonly link: Link) {}

  all<C extends Concept>(concept: C): Belief<C>[] {
    const fitting = [...this.#entries].filter(([, entry]) => this.link.ontology.isA(entry.concept, concept));
    return fitting.map(([id]) => id).sort().map((id) => this.get(id) as Belief<C>);
  }

  get(id: string): Belief | undefined {
    const entry = this.#entries.get(id);
    if (!entry) return undefined;
    const now = entry.watchers.size > 0;
    const sensed = { by: entry.by, time: now ? this.link.clock.time : entry.time, now };
    return { id, concept: entry.concept, ...entry.values, sensed } as Belief;
  }

  update(id: string, concept: string, values: JsonMap, by: string, time = this.link.clock.time): Entry {
    const old = this.#entries.get(id);
    // Being told that something is a Prop does not make one forget that it is a Crate.
    const narrowest = old && this.link.ontology.isA(old.concept, concept) ? old.concept : concept;
    const entry = {
      concept: narrowest,
      values: { ...old?.values, ...values },
      by,
      time,
      watchers: old?.watchers ?? new Set<number>(),
    };
    this.#entries.delete(id);
    this.#entries.set(id, entry);
    if (this.#entries.size > MAX_BELIEFS) this.#entries.delete(this.#entries.keys().next().value!);
    return entry;
  }

  forget(id: string): void {
    this.#entries.delete(id);
  }

  perceive({ type, id, concept, values, sense, time, subscription }: PerceptNotice, stillAttending: boolean): void {
    if (type === "missing") return this.forget(id);
    if (type === "left") return this.#unwatch(this.#entries.get(id), subscription);
    if (type !== "entered" && type !== "updated") return;
    const { watchers } = this.update(id, concept, values, sense, time);
    if (stillAttending) watchers.add(subscription);
  }

  dropSubscription(subscription: number): void {
    for (const entry of this.#entries.values()) this.#unwatch(entry, subscription);
  }

  #unwatch(entry: Entry | undefined, subscription: number): void {
    if (entry?.watchers.delete(subscription)) entry.time = this.link.clock.time;
  }
}
