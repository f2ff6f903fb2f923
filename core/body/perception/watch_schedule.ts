import { stableHash } from "../../basics/stable_hash.ts";
import type { Store } from "../../wire/store.ts";
import { TICKS_PER_SECOND } from "../../wire/time.ts";
import type { Memories } from "../memories.ts";
import type { BodyEntity } from "../simulation.ts";
import type { FieldPlanner } from "./field_plan.ts";
import { Sightings } from "./sightings.ts";
import { CYCLE_TICKS, type Subscription } from "./subscriptions.ts";
import type { Targets } from "./targets.ts";
import type { Watch, Watcher } from "./watch.ts";

/** When more bodies than this subscribe in one tick, their second looks come early, each in a phase of its own. */
const CROWD = 32;

/** Which subscriptions to entities look in which tick. Those that are not due cost nothing. */
export class WatchSchedule {
  readonly #watchers = new Map<BodyEntity, Watcher>();
  readonly #booked = new Map<number, Watcher[]>();
  /** They look in the coming sense phase. */
  readonly #fresh = new Set<Subscription>();

  constructor(
    private readonly store: Store,
    private readonly targets: Targets,
    private readonly planner: FieldPlanner,
    private readonly memories: Memories,
  ) {}

  added(subscription: Subscription): void {
    this.#fresh.add(subscription);
  }

  dropped(subscription: Subscription): void {
    if (this.#fresh.delete(subscription)) return;
    const watcher = this.#watchers.get(subscription.observer)!;
    watcher.watches = watcher.watches.filter((watch) => watch.subscription !== subscription);
    if (watcher.watches.length === 0) this.#watchers.delete(subscription.observer);
  }

  /** Calls back once for each body with watches that are due, and books their next looks. */
  takeDue(tick: number, look: (watches: Watch[]) => void): void {
    const newcomers = new Set(Array.from(this.#fresh, (subscription) => this.#start(subscription, tick)));
    const isCrowd = newcomers.size > CROWD;
    const booked = this.#booked.get(tick) ?? [];
    this.#fresh.clear();
    this.#booked.delete(tick);
    for (const watcher of newcomers) booked.push(watcher);
    for (const watcher of booked) {
      // A booking stays behind when a new subscription brings a body's turn forward.
      if (watcher.due !== tick) continue;
      const due: Watch[] = [];
      let next = tick + TICKS_PER_SECOND;
      for (const watch of watcher.watches) {
        if (watch.due <= tick) {
          watch.due = nextDue(watch, tick, isCrowd);
          due.push(watch);
        }
        next = Math.min(next, watch.due);
      }
      watcher.due = next;
      if (watcher.watches.length > 0) this.#booked.get(next)?.push(watcher) ?? this.#booked.set(next, [watcher]);
      if (due.length > 0) look(due);
    }
  }

  #start(subscription: Subscription, tick: number): Watcher {
    const { observer: body, concept, id, rate, source, where } = subscription;
    const watcher = this.#watchers.get(body) ??
      {
        body,
        slot: this.store.slotOf(body),
        knowledge: this.memories.of(body),
        phase: stableHash(body.id),
        senses: [],
        senseNames: [],
        watches: [],
        due: 0,
      };
    const [plans, grid] = [this.planner.for(subscription), this.targets.gridOf(concept)];
    const watch = {
      watcher,
      subscription,
      plans,
      grid,
      id,
      rate,
      source,
      where,
      due: 0,
      inRange: new Sightings(),
      vanished: [],
      vanishedAsOf: -1,
    };
    watcher.watches = [...watcher.watches, watch];
    watcher.due = tick;
    this.#watchers.set(body, watcher);
    return watcher;
  }
}

function nextDue({ rate, due, watcher: { phase } }: Watch, tick: number, isCrowd: boolean): number {
  if (typeof rate !== "number") return tick + CYCLE_TICKS - (tick + phase) % CYCLE_TICKS;
  const period = Math.max(1, Math.round(TICKS_PER_SECOND / rate));
  return due === 0 && isCrowd ? tick + period - (tick + phase) % period : tick + period;
}
