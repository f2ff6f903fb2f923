import { checkOptions } from "../ontology/check_values.ts";
import type { Concept, ValuesOf } from "../ontology/concept.ts";
import type { PerceptNotice } from "../wire/notices.ts";
import { causeOf } from "./causes.ts";
import type { Timeout } from "./clock.ts";
import type { Link } from "./link.ts";

export const MAX_QUEUED_PERCEPTS = 256;

export interface Percept<C extends Concept = Concept> extends Omit<PerceptNotice, "subscription" | "values"> {
  /** The fields perceived. An update at the rate "change" holds only those that changed. */
  values: Partial<ValuesOf<C>>;
  /** How many earlier percepts were dropped because the mind did not read them in time. */
  lost: number;
}

/** A standing interest. Its percepts reach `me.known` by themselves; read them here to react to each. */
export class Subscription<C extends Concept = Concept> implements AsyncIterable<Percept<C>> {
  readonly #queue: PerceptNotice[] = [];
  /** The unread percept of each entity into which newer values can be merged. */
  readonly #mergeable = new Map<string, PerceptNotice>();
  #lost = 0;
  #dropped = false;

  constructor(private readonly link: Link, private readonly unsubscribe: () => void) {}

  /** Stops attending. What was already perceived stays known. */
  drop(): void {
    if (!this.#dropped) this.unsubscribe();
    this.#dropped = true;
  }

  /** The next percept, or null at the timeout or once the subscription is dropped. */
  async next(options: Timeout = {}): Promise<Percept<C> | null> {
    checkOptions(options, ["timeout"], "next");
    const { clock, root } = this.link;
    await clock.until(root.innermost(), () => this.#queue.length > 0 || this.#dropped, options);
    return this.#take();
  }

  /** Leaving the loop drops the subscription. */
  async *[Symbol.asyncIterator](): AsyncGenerator<Percept<C>> {
    try {
      for (let percept = await this.next(); percept; percept = this.#take() ?? await this.next()) yield percept;
    } finally {
      this.drop();
    }
  }

  /** @internal A slow reader gets an entity's newest values in one percept, and loses the oldest of the rest. */
  receive(notice: PerceptNotice): void {
    const unread = this.#mergeable.get(notice.id);
    if (unread && notice.type === "updated") {
      return void Object.assign(unread, notice, { type: unread.type, values: { ...unread.values, ...notice.values } });
    }
    const percept = { ...notice };
    this.#queue.push(percept);
    if (percept.type === "entered" || percept.type === "updated") this.#mergeable.set(percept.id, percept);
    else this.#mergeable.delete(percept.id);
    if (this.#queue.length <= MAX_QUEUED_PERCEPTS) return;
    this.#shift();
    this.#lost++;
  }

  #shift(): PerceptNotice | undefined {
    const oldest = this.#queue.shift();
    if (oldest && this.#mergeable.get(oldest.id) === oldest) this.#mergeable.delete(oldest.id);
    return oldest;
  }

  #take(): Percept<C> | null {
    const oldest = this.#shift();
    if (!oldest) return null;
    this.link.root.innermost().wake(causeOf(oldest, oldest.time));
    const { subscription: _, ...percept } = oldest;
    const lost = this.#lost;
    this.#lost = 0;
    return { ...percept, lost } as Percept<C>;
  }
}
