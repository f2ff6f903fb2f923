import type { Concept, ValuesOf } from "../ontology/concept.ts";
import type { JsonMap } from "../basics/json.ts";
import type { Ontology } from "../ontology/ontology.ts";
import type { PerceptNotice } from "../wire/notices.ts";
import type { BeliefView } from "../wire/report.ts";
import type { News } from "./causes.ts";
import type { Clock } from "./clock.ts";

/** The longest unrefreshed are forgotten first. */
const MAX_BELIEFS = 20_000;

/** Where a belief comes from. */
export interface Provenance {
  /** A sense, "action" for what an action discovered, or the source that the mind gave: by default "mind". */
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
  /** Told the id of each entity whose belief is written, dropped or no longer being perceived. */
  readonly listeners = new Set<(id: string) => void>();
  readonly #entries = new Map<string, Entry>();
  /** What was learnt of each entity at the time `#newsTime`: the evidence for a condition that comes true then. */
  readonly #news = new Map<string, News & { concept: string }>();
  #newsTime = 0;

  constructor(private readonly link: { ontology: Ontology; clock: Pick<Clock, "time" | "evidence"> }) {}

  get size(): number {
    return this.#entries.size;
  }

  all<C extends Concept>(concept: C): Belief<C>[] {
    for (const news of this.#newsToCite()?.values() ?? []) {
      if (news.type === "missing" && this.link.ontology.isA(news.concept, concept)) {
        this.link.clock.evidence!.push(news);
      }
    }
    const fitting = [...this.#entries].filter(([, entry]) => this.link.ontology.isA(entry.concept, concept));
    return fitting.map(([id]) => id).sort().map((id) => this.get(id) as Belief<C>);
  }

  get(id: string): Belief | undefined {
    const news = this.#newsToCite()?.get(id);
    if (news) this.link.clock.evidence!.push(news);
    const entry = this.#entries.get(id);
    if (!entry) return undefined;
    const now = entry.watchers.size > 0;
    const sensed = { by: entry.by, time: now ? this.link.clock.time : entry.time, now };
    return { id, concept: entry.concept, ...entry.values, sensed } as Belief;
  }

  /** Those that were learnt or changed last, newest first. */
  newest(limit: number): BeliefView[] {
    return [...this.#entries].slice(-limit).reverse().map(([id, { concept, values, by, time, watchers }]) => (
      { id, concept, values, by, time, now: watchers.size > 0 }
    ));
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
    if (this.#entries.size > MAX_BELIEFS) this.forget(this.#entries.keys().next().value!);
    this.#announce(id);
    return entry;
  }

  forget(id: string): void {
    this.#entries.delete(id);
    this.#announce(id);
  }

  discover(discovery: Extract<News, { type: "discovery" }>): void {
    this.#noteNews(discovery);
    this.update(discovery.id, discovery.concept, discovery.values, discovery.by ?? "action");
  }

  perceive(percept: PerceptNotice, stillAttending: boolean): void {
    const { type, id, concept, values, sense, time, subscription } = percept;
    if (type === "event" || type === "started" || type === "ended") return;
    this.#noteNews(percept);
    if (type === "missing") return this.forget(id);
    if (type === "left") return this.#unwatch(id, subscription);
    const { watchers } = this.update(id, concept, values, sense, time);
    if (stillAttending) watchers.add(subscription);
  }

  dropSubscription(subscription: number): void {
    const watched = [...this.#entries].filter(([, { watchers }]) => watchers.has(subscription));
    for (const [id] of watched) this.#unwatch(id, subscription);
  }

  #noteNews(news: News & { id: string; concept: string }): void {
    const { time } = this.link.clock;
    if (time !== this.#newsTime) this.#news.clear();
    this.#newsTime = time;
    this.#news.set(news.id, news);
  }

  #newsToCite(): ReadonlyMap<string, News & { concept: string }> | undefined {
    const { evidence, time } = this.link.clock;
    return evidence && time === this.#newsTime ? this.#news : undefined;
  }

  #unwatch(id: string, subscription: number): void {
    const entry = this.#entries.get(id);
    if (!entry?.watchers.delete(subscription)) return;
    entry.time = this.link.clock.time;
    if (entry.watchers.size === 0) this.#announce(id);
  }

  #announce(id: string): void {
    for (const listener of this.listeners) listener(id);
  }
}
