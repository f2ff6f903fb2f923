import type { EntityRecord } from "../../ontology/concept.ts";
import { type Json, type JsonMap, sameJson } from "../../basics/json.ts";
import { distance } from "../../basics/space.ts";
import { matches } from "../../ontology/where.ts";
import type { SenseData } from "../../wire/notices.ts";
import type { SensorSpec } from "../../wire/replies.ts";
import { TICKS_PER_SECOND } from "../../wire/time.ts";
import type { Memories } from "../memories.ts";
import type { BodyEntity, Simulation } from "../simulation.ts";
import type { ComputedFields } from "./computed_fields.ts";
import { type FieldPlan, FieldPlans } from "./field_plan.ts";
import { clearest, type Glimpse, type Senses } from "./senses.ts";
import { CYCLE_TICKS, type Subscription, type Subscriptions } from "./subscriptions.ts";

/** Something found this far from where it was remembered, in metres, is missing from there. */
const DISPLACED = 0.5;

/** What a subscription to entities has in range, and when it looks next. */
interface Watch {
  subscription: Subscription;
  plans: Map<string, FieldPlan>;
  senses: Set<string>;
  due: number;
  inRange: Map<string, { concept: string; values: JsonMap; data: SenseData }>;
}

/** One look by one subscription: its glimpses of entities, and of the places where it remembers them. */
interface Look {
  watch: Watch;
  present: Map<EntityRecord, Glimpse[]>;
  absent: Map<EntityRecord, Glimpse[]>;
}

/** Serves subscriptions to entities. Class, source and conditions all filter before any line of sight is tested. */
export class EntityAttention {
  readonly #watches = new WeakMap<Subscription, Watch>();
  readonly #plans: FieldPlans;
  #looks: Look[] = [];

  constructor(
    private readonly simulation: Simulation,
    private readonly subscriptions: Subscriptions,
    private readonly senses: Senses,
    private readonly computed: ComputedFields,
    private readonly memories: Memories,
  ) {
    this.#plans = new FieldPlans(simulation.store.ontology, senses, computed);
  }

  probe(): void {
    const { tick } = this.simulation;
    for (const observer of this.subscriptions.observers()) {
      // Subscriptions that look in the same tick share each glimpse.
      let shared: Map<SensorSpec, Map<EntityRecord, Glimpse>> | undefined;
      for (const subscription of this.subscriptions.of(observer)) {
        if (subscription.concept.kind !== "entity") continue;
        const watch = this.#watchOf(subscription);
        if (watch.due > tick) continue;
        watch.due = nextDue(subscription, tick);
        shared ??= new Map(this.senses.of(observer).map((sensor) => [sensor, new Map()]));
        this.#looks.push(this.#look(watch, shared));
      }
    }
  }

  deliver(): void {
    for (const look of this.#looks) this.#deliverPresent(look);
    for (const look of this.#looks) this.#deliverAbsent(look);
    this.#looks = [];
  }

  #watchOf(subscription: Subscription): Watch {
    let watch = this.#watches.get(subscription);
    if (!watch) {
      const plans = this.#plans.for(subscription);
      const senses = new Set([...plans.values()].flatMap(({ bySense }) => [...bySense.keys()]));
      this.#watches.set(subscription, watch = { subscription, plans, senses, due: 0, inRange: new Map() });
    }
    return watch;
  }

  #look(watch: Watch, shared: Map<SensorSpec, Map<EntityRecord, Glimpse>>): Look {
    const { observer } = watch.subscription;
    const look: Look = { watch, present: new Map(), absent: new Map() };
    const vanished = this.#vanished(watch);
    for (const [sensor, glimpses] of shared) {
      if (!watch.senses.has(sensor.sense)) continue;
      const glimpseInto = (found: Look["present"], record: EntityRecord): boolean => {
        if (!glimpses.has(record)) glimpses.set(record, this.senses.try(observer, sensor, { record, source: record }));
        const glimpse = glimpses.get(record)!;
        if (glimpse.why === null) found.set(record, [...found.get(record) ?? [], glimpse]);
        return glimpse.why === null;
      };
      for (const entity of this.#candidates(watch.subscription, sensor)) {
        const plan = watch.plans.get(entity.concept);
        if (!plan?.bySense.has(sensor.sense) || entity.id === observer.id || !passes(entity, watch, plan)) continue;
        if (!glimpseInto(look.present, entity)) continue;
        for (const field of plan.computed) {
          this.computed.want(entity, this.simulation.store.ontology.get(entity.concept), field);
        }
      }
      if (sensor.obstacles !== "block") continue;
      for (const memory of vanished) {
        if (watch.plans.get(memory.concept)!.bySense.get(sensor.sense)?.includes("at")) {
          glimpseInto(look.absent, memory);
        }
      }
    }
    return look;
  }

  #candidates({ observer, concept, source }: Subscription, sensor: SensorSpec): Iterable<EntityRecord> {
    const { store, world } = this.simulation;
    if (source === undefined) {
      return world.neighbours.around(observer.at, this.senses.rangeOf(observer, sensor), concept.name);
    }
    const entity = store.get(source);
    return entity ? [entity] : [];
  }

  /** The memories of things that this subscription is about and that are no longer where they were. */
  #vanished({ subscription: { observer, source }, plans }: Watch): EntityRecord[] {
    const found: EntityRecord[] = [];
    for (const memory of this.memories.of(observer).things.values()) {
      if (!plans.has(memory.concept) || (source !== undefined && source !== memory.id)) continue;
      const at = this.simulation.store.get(memory.id)?.at;
      if (at !== memory.at && (!at || distance(at, memory.at) > DISPLACED)) found.push(memory);
    }
    return found;
  }

  #deliverPresent({ watch, present }: Look): void {
    const { subscription, inRange } = watch;
    const { observer, rate } = subscription;
    const gone = new Set(inRange.keys());
    for (const [entity, glimpses] of present) {
      const values = this.#read(entity, glimpses, watch);
      if (!values) continue;
      const { id, concept } = entity;
      const [before, data] = [inRange.get(id)?.values, clearest(glimpses)!];
      gone.delete(id);
      inRange.set(id, { concept, values, data });
      const news = before && typeof rate !== "number" ? changedValues(before, values) : values;
      // What has been forgotten while in range is told again in full.
      const unheard = this.memories.of(observer).placeOf(id) === undefined && "at" in values;
      if (!news && !unheard) continue;
      this.memories.of(observer).learn(id, this.simulation.store.ontology.get(concept), values);
      this.subscriptions.deliver(subscription, {
        type: before ? "updated" : "entered",
        id,
        concept,
        values: unheard ? values : news!,
        ...data,
      });
    }
    for (const id of gone) {
      const { concept, data } = inRange.get(id)!;
      inRange.delete(id);
      this.subscriptions.deliver(subscription, { type: "left", id, concept, values: {}, ...data });
    }
    if (rate === "once" && inRange.size > 0) this.subscriptions.drop(observer, subscription.id);
  }

  #deliverAbsent({ watch: { subscription }, absent }: Look): void {
    const knowledge = this.memories.of(subscription.observer);
    for (const [memory, glimpses] of absent) {
      const data = clearest(glimpses);
      const { id, concept, at } = memory;
      const foundElsewhere = (knowledge.placeOf(id) ?? at) !== at;
      if (!data || foundElsewhere) continue;
      knowledge.forget(id);
      this.subscriptions.deliver(subscription, { type: "missing", id, concept, values: {}, ...data });
    }
  }

  /** What the glimpses reveal, or null if that is nothing, or does not show the conditions to hold. */
  #read(entity: EntityRecord, glimpses: Glimpse[], { plans, subscription: { where } }: Watch): JsonMap | null {
    const { bySense, reported, computed } = plans.get(entity.concept)!;
    const sensed: Record<string, Json> = {};
    for (const { sense, clarity } of glimpses) {
      if (clarity === 0) continue;
      for (const name of bySense.get(sense)!) {
        sensed[name] = computed.includes(name) ? this.computed.valueOf(entity, name) : entity[name];
      }
    }
    if (!where) return Object.keys(sensed).length > 0 ? sensed : null;
    if (!Object.keys(where).every((name) => name in sensed) || !matches(sensed, where)) return null;
    const shown = reported.filter((name) => name in sensed);
    return shown.length > 0 ? Object.fromEntries(shown.map((name) => [name, sensed[name]])) : null;
  }
}

/** Conditions on stored fields are checked before sensing. Those on computed ones have to wait for their values. */
function passes(entity: EntityRecord, { subscription: { where } }: Watch, { computed }: FieldPlan): boolean {
  if (!where) return true;
  if (computed.length === 0) return matches(entity, where);
  return matches(entity, Object.fromEntries(Object.entries(where).filter(([name]) => !computed.includes(name))));
}

function changedValues(before: JsonMap, now: JsonMap): JsonMap | null {
  let changed: Record<string, Json> | null = null;
  for (const name in now) if (!sameJson(before[name], now[name])) (changed ??= {})[name] = now[name];
  return changed;
}

/** Each body looks in a phase of its own, which spreads a crowd's looks over the ticks. */
function nextDue({ rate, observer }: Subscription, tick: number): number {
  if (typeof rate === "number") return tick + Math.max(1, Math.round(TICKS_PER_SECOND / rate));
  return tick + CYCLE_TICKS - (tick + phaseOf(observer)) % CYCLE_TICKS;
}

function phaseOf({ id }: BodyEntity): number {
  return id.charCodeAt(id.length - 1);
}
