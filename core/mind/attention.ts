import type { Concept, ValuesOf } from "../ontology/concept.ts";
import { InputError } from "../ontology/input_error.ts";
import { matches } from "../ontology/where.ts";
import type { Interest } from "../wire/commands.ts";
import { MAX_SUBSCRIPTIONS } from "../wire/interest.ts";
import { INSTINCTS, type PerceptNotice, type SenseData } from "../wire/notices.ts";
import type { Beliefs } from "./beliefs.ts";
import type { Stop } from "./clock.ts";
import type { Link } from "./link.ts";
import { MAX_QUEUED_PERCEPTS, Subscription } from "./subscription.ts";

/** How an event or act was perceived. `lost` counts those that overflowed the queue while the mind was busy. */
export type Sensed = SenseData & { time: number; lost: number };

export type Noticed<C extends Concept> = Partial<ValuesOf<C>> & { concept: string; sensed: Sensed };
export type Heard<C extends Concept> = C extends Concept
  ? ValuesOf<C> & { concept: string; from: string; sensed: Sensed }
  : never;

export interface Vigil {
  timeout?: number;
  /** A further test that the percept must pass. */
  accept?(percept: PerceptNotice): boolean;
  /** Ends the wait early, with null. */
  hopeless?(): boolean;
}

/** A mind's subscriptions, and the queue of what its instincts picked up while it was busy. */
export class Attention {
  readonly #receivers = new Map<number, (percept: PerceptNotice) => void>();
  readonly #inbox = new Map<string, PerceptNotice>();
  /** Those who wait for one event or act. */
  readonly #vigils = new Set<(percept: PerceptNotice) => void>();
  /** Events that were already handed to the mind, so that a lasting one is not noticed twice. */
  readonly #handed = new Set<string>();
  #lost = 0;

  constructor(private readonly link: Link, private readonly beliefs: Beliefs) {
    this.#receivers.set(INSTINCTS.events, (percept) => this.#offer(percept, true));
    this.#receivers.set(INSTINCTS.speech, (percept) => this.#offer(percept, true));
    for (const id of [INSTINCTS.hazards, INSTINCTS.doors, INSTINCTS.regions]) this.#receivers.set(id, () => {});
  }

  receive(percept: PerceptNotice): void {
    const receiver = this.#receivers.get(percept.subscription);
    this.beliefs.perceive(percept, receiver !== undefined);
    receiver?.(percept);
  }

  attend<C extends Concept>(interest: Interest): Subscription<C> {
    const scope = this.link.root.innermost();
    const subscription: Subscription<C> = new Subscription(this.link, () => {
      stop();
      leaveScope();
    });
    const stop = this.#subscribe(interest, (percept) => {
      subscription.receive(percept);
      if (interest.rate === "once" && percept.type !== "started") this.link.clock.after(0, () => subscription.drop());
    });
    let leaveScope: Stop = () => {};
    leaveScope = scope.onEnd(() => subscription.drop());
    return subscription;
  }

  /** The first fitting event or understood act: one queued earlier, or else one perceived while this waits. */
  watchFor<Result>(interest: Interest, { timeout, accept, hopeless }: Vigil): Promise<Result | null> {
    const { clock, root, ontology } = this.link;
    const scope = root.innermost();
    const fits = (percept: PerceptNotice): boolean =>
      ontology.isA(percept.concept, interest.concept) && matches(percept.values, interest.where ?? {}) &&
      (interest.source === undefined || interest.source === (percept.actor ?? percept.values.source)) &&
      (accept?.(percept) ?? true);

    return clock.await<Result | null, null>(scope, (resolve) => {
      const queued = [...this.#inbox.values()].find(fits);
      if (queued) {
        const result = this.#hand<Result>(queued);
        return clock.after(1, () => resolve(result));
      }
      const vigil = (percept: PerceptNotice): void => void (fits(percept) && resolve(this.#hand(percept)));
      this.#vigils.add(vigil);
      const stops = [
        this.#subscribe(interest, (percept) => this.#offer(percept, false)),
        () => this.#vigils.delete(vigil),
      ];
      if (hopeless) stops.push(clock.when(scope, hopeless, () => resolve(null)));
      return () => stops.forEach((stop) => stop());
    }, { seconds: timeout, late: null });
  }

  unsubscribe(subscription: number): void {
    if (!this.#receivers.delete(subscription)) return;
    this.beliefs.dropSubscription(subscription);
    this.link.send({ type: "unsubscribe", subscription });
  }

  #subscribe(interest: Interest, receiver: (percept: PerceptNotice) => void): Stop {
    if (this.#receivers.size >= MAX_SUBSCRIPTIONS) {
      throw new InputError(
        `A mind can have at most ${MAX_SUBSCRIPTIONS} subscriptions. Drop those that it is done with.`,
      );
    }
    const subscription = this.link.nextSerial();
    this.#receivers.set(subscription, receiver);
    this.link.send({ type: "subscribe", subscription, interest });
    return () => this.unsubscribe(subscription);
  }

  #offer(percept: PerceptNotice, keep: boolean): void {
    if ((percept.type !== "event" && !percept.ok) || this.#handed.has(percept.id)) return;
    for (const vigil of [...this.#vigils]) vigil(percept);
    if (!keep || this.#handed.has(percept.id)) return;
    this.#inbox.set(percept.id, percept);
    if (this.#inbox.size <= MAX_QUEUED_PERCEPTS) return;
    this.#inbox.delete(this.#inbox.keys().next().value!);
    this.#lost++;
  }

  #hand<Result>({ id, concept, values, actor, sense, distance, angle, clarity, time }: PerceptNotice): Result {
    this.#inbox.delete(id);
    this.#handed.add(id);
    if (this.#handed.size > MAX_QUEUED_PERCEPTS) this.#handed.delete(this.#handed.values().next().value!);
    const sensed = { sense, distance, angle, clarity, time, lost: this.#lost };
    this.#lost = 0;
    return { ...values, concept, ...actor !== undefined && { from: actor }, sensed } as Result;
  }
}
