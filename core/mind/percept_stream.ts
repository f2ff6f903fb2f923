import type { Link } from "./link.ts";
import type { PerceptFeed, Reader } from "./percept_feed.ts";
import type { QueuedPercept } from "./percept_queue.ts";
import { Cancelled, Scope } from "./scope.ts";

type Step = IteratorResult<QueuedPercept, undefined>;

const FINISHED: Step = Object.freeze({ done: true, value: undefined });

/**
 * A loop over a subscription. It does what an async generator round `next` would, but a crowd goes round such loops
 * hundreds of thousands of times a second, and this leaves a fraction of the garbage.
 */
export class PerceptStream implements AsyncIterableIterator<QueuedPercept, undefined>, Reader {
  #hasBegun = false;
  #isFinished = false;
  #waiting: PromiseWithResolvers<Step> | undefined;
  /** The scope that last waited, whose end ends the wait. */
  #scope: Scope | undefined;
  #leaveScope: (() => void) | undefined;

  constructor(private readonly link: Link, private readonly feed: PerceptFeed) {}

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): Promise<Step> {
    if (this.#waiting) return this.#waiting.promise.then(() => this.next());
    if (this.#isFinished) return Promise.resolve(FINISHED);
    const { clock, root } = this.link, scope = root.innermost();
    const value = this.#hasBegun && this.feed.take(scope);
    if (value) return Promise.resolve({ done: false, value });

    this.#hasBegun = true;
    clock.charge(scope);
    Scope.carryOn();
    const { promise } = this.#waiting = Promise.withResolvers<Step>();
    if (scope.ended) return clock.after(1, () => this.#cancel()), promise;
    if (scope !== this.#scope) {
      this.#leaveScope?.();
      this.#scope = scope;
      this.#leaveScope = scope.onEnd(() => this.#cancel());
    }
    if (!this.feed.standBy(this)) clock.after(1, () => this.wake());
    return promise;
  }

  return(): Promise<Step> {
    this.#finish()?.resolve(FINISHED);
    return Promise.resolve(FINISHED);
  }

  wake(): void {
    const waiting = this.#waiting, scope = this.#scope!;
    if (!waiting) return;
    scope.recalled = undefined;
    const value = this.feed.take(scope);
    if (value) this.#waiting = undefined;
    else this.#finish();
    waiting.resolve(value ? { done: false, value } : FINISHED);
  }

  #cancel(): void {
    if (!this.#waiting) return;
    const { promise, reject } = this.#finish()!;
    promise.catch(() => {});
    reject(new Cancelled());
  }

  /** Returns the wait that is cut short, if there is one. */
  #finish(): PromiseWithResolvers<Step> | undefined {
    const waiting = this.#waiting;
    this.#waiting = undefined;
    this.#isFinished = true;
    this.#leaveScope?.();
    this.feed.standDown(this);
    this.feed.drop();
    return waiting;
  }
}
