import { checkOptions } from "../ontology/check_values.ts";
import type { Concept, ValuesOf } from "../ontology/concept.ts";
import type { PerceptNotice } from "../wire/notices.ts";
import type { Timeout } from "./clock.ts";
import type { Link } from "./link.ts";
import { PerceptQueue } from "./percept_queue.ts";

export interface Percept<C extends Concept = Concept> extends Readonly<Omit<PerceptNotice, "subscription" | "values">> {
  /** The fields perceived. An update at the rate "change" holds only those that changed. */
  readonly values: Partial<ValuesOf<C>>;
  /** How many earlier percepts were dropped because the mind did not read them in time. */
  readonly lost: number;
}

const FINISHED = Object.freeze({ done: true, value: undefined } as const);

/** A standing interest. Its percepts reach `me.known` by themselves; read them here to react to each. */
export class Subscription<C extends Concept = Concept> implements AsyncIterable<Percept<C>> {
  readonly #queue = new PerceptQueue();
  /** Those who wait for a percept. They are woken when one comes, so waiting costs nothing. */
  readonly #readers: (() => void)[] = [];
  #dropped = false;

  constructor(private readonly link: Link, private readonly unsubscribe: () => void) {}

  /** Stops attending. What was already perceived stays known. */
  drop(): void {
    if (this.#dropped) return;
    this.#dropped = true;
    this.unsubscribe();
    if (this.#readers.length > 0) this.link.clock.after(1, () => this.#wakeReaders());
  }

  /** The next percept, or null at the timeout or once the subscription is dropped. */
  async next(options: Timeout = {}): Promise<Percept<C> | null> {
    checkOptions(options, ["timeout"], "next");
    await this.#wait(options.timeout);
    return this.#take();
  }

  /** Leaving the loop drops the subscription. */
  [Symbol.asyncIterator](): AsyncIterableIterator<Percept<C>> {
    // An async generator would take several times as long over each percept.
    let state: "new" | "reading" | "finished" = "new";
    const finish = (): typeof FINISHED => (state = "finished", this.drop(), FINISHED);
    const afterWait = (): IteratorResult<Percept<C>> => {
      const value = this.#take();
      return value ? { done: false, value } : finish();
    };
    const fail = (error: unknown): never => {
      finish();
      throw error;
    };
    return {
      next: () => {
        if (state === "finished") return Promise.resolve(FINISHED);
        const value = state === "reading" && this.#take();
        state = "reading";
        return value ? Promise.resolve({ done: false, value }) : this.#wait(undefined).then(afterWait, fail);
      },
      return: () => Promise.resolve(finish()),
      [Symbol.asyncIterator]() {
        return this;
      },
    };
  }

  /** @internal */
  receive(notice: PerceptNotice): void {
    this.#queue.add(notice);
    this.#wakeReaders();
  }

  #wait(seconds: number | undefined): Promise<void> {
    const { clock, root } = this.link, readers = this.#readers;
    return clock.await<void, undefined>(root.innermost(), (resolve) => {
      if (!this.#queue.isEmpty || this.#dropped) return clock.after(1, resolve);
      readers.push(resolve);
      return () => readers.includes(resolve) && readers.splice(readers.indexOf(resolve), 1);
    }, { seconds, late: undefined });
  }

  #wakeReaders(): void {
    while (this.#readers.length > 0) this.#readers.shift()!();
  }

  #take(): Percept<C> | null {
    const percept = this.#queue.take();
    if (percept) this.link.root.innermost().wakeFor(percept);
    return percept as Percept<C> | null;
  }
}
