import { InputError } from "../../ontology/input_error.ts";
import { Body } from "../../ontology/kernel/body.ts";
import { distance } from "../../ontology/space.ts";
import type { SenseData } from "../../wire/notices.ts";
import { type ActionObserver, type Doing, failure, type Result } from "../action/doing.ts";
import type { Subscription, Subscriptions } from "../perception/subscriptions.ts";
import type { BodyEntity, Simulation } from "../simulation.ts";
import type { Activity } from "./activity.ts";

/** An act being performed. */
interface Utterance {
  /** The actions that express it: speech, gesture, expression. */
  signals: Activity[];
  /** Those to whom a medium has carried it whole. */
  delivered: Set<BodyEntity>;
  /** Everyone who has perceived any of it. */
  aware: Map<BodyEntity, SenseData>;
}

/** Decides who understood each act, from the signals that each perceived, and tells listeners and speaker. */
export class Utterances implements ActionObserver {
  readonly #utterances = new Map<Doing, Utterance>();

  constructor(private readonly simulation: Simulation, private readonly subscriptions: Subscriptions) {}

  started(doing: Doing): void {
    if (doing.concept.kind === "act") {
      this.#utterances.set(doing, { signals: [], delivered: new Set(), aware: new Map() });
    }
  }

  /** Takes note of an action if it is a signal of an act. */
  adopt(activity: Activity): void {
    const act = actBehind(activity);
    if (act) this.#utterances.get(act)?.signals.push(activity);
  }

  /** The subscriptions to the act that an action is a signal of. */
  audienceOf(activity: Activity): Subscription[] {
    const act = actBehind(activity);
    return act && this.#utterances.has(act) ? this.#audience(act) : [];
  }

  /** A listener who first perceives a signal learns that an act has started, and to whom, but not its content. */
  perceived(activity: Activity, observer: BodyEntity, data: SenseData): void {
    const act = actBehind(activity);
    const utterance = act && this.#utterances.get(act);
    if (!utterance) return;
    const isNews = !utterance.aware.has(observer);
    utterance.aware.set(observer, data);
    if (!isNews) return;
    for (const subscription of this.#audience(act)) {
      if (subscription.observer !== observer || dependsOnContent(subscription)) continue;
      this.subscriptions.deliver(subscription, { type: "started", ...envelope(act), ...data });
    }
  }

  /** A medium says that it has carried the act to these bodies. */
  deliver(act: Doing, ids: readonly string[]): void {
    const utterance = this.#utterances.get(act);
    if (!utterance) throw new InputError(`${act.concept.name} is not an act, so it cannot be delivered.`);
    for (const body of ids.flatMap((id) => this.simulation.store.find(Body, id) ?? [])) {
      utterance.delivered.add(body);
      const sense = act.args.via as string;
      utterance.aware.set(body, {
        sense,
        distance: sense === "direct" ? 0 : distance(body.at, act.actor.at),
        angle: 0,
        clarity: 1,
      });
    }
  }

  ended(act: Doing, result: Result): Result | void {
    if (act.concept.kind !== "act") return;
    const utterance: Utterance = this.#utterances.get(act) ?? { signals: [], delivered: new Set(), aware: new Map() };
    this.#utterances.delete(act);
    const audience = this.#audience(act);
    const understoodBy = new Set<string>();
    for (const subscription of audience) {
      const { observer, fields } = subscription;
      const data = utterance.aware.get(observer);
      const ok = data !== undefined && result.ok && understands(observer, utterance);
      if (!data || (!ok && dependsOnContent(subscription))) continue;
      if (ok) understoodBy.add(observer.id);
      const content = fields ? Object.fromEntries(fields.map((name) => [name, act.args[name]])) : act.args;
      const percept = { type: "ended" as const, ...envelope(act), ...data, ok, ...ok && { values: content } };
      if (ok) this.subscriptions.conclude(subscription, percept);
      else this.subscriptions.deliver(subscription, percept);
    }

    const addressees = act.args.to as string[];
    const heardBy = [...understoodBy].filter((id) => act.options.overhearers !== false || addressees.includes(id))
      .sort();
    if (!result.ok) return { ...result, heardBy, missed: {} };
    const missing = addressees.filter((id) => !understoodBy.has(id));
    const missed = Object.fromEntries(missing.map((id) => [id, this.#whyMissed(id, utterance, audience)]));
    if (missing.length === 0 && understoodBy.size > 0) return { ...result, heardBy, missed };
    const noticed = [...utterance.aware.keys()].some(({ id }) => addressees.length === 0 || missing.includes(id));
    return { ...failure("postcondition", noticed ? "not understood" : "not perceived"), heardBy, missed };
  }

  #audience({ concept, actor, args }: Doing): Subscription[] {
    return this.subscriptions.wanting(concept, actor.id, args);
  }

  #whyMissed(id: string, { signals }: Utterance, audience: Subscription[]): string {
    const body = this.simulation.store.find(Body, id);
    if (!body) return "not there";
    if (!audience.some(({ observer }) => observer === body)) return "not attending";
    const lost = signals.filter((signal) => !signal.isFollowedBy(body));
    const causes = lost.map(({ doing, witnesses }) => `${doing.concept.name}: ${witnesses.get(body)?.why ?? "missed"}`);
    return causes.join("; ") || "not reached";
  }
}

function actBehind({ doing: { origin } }: Activity): Doing | undefined {
  return origin.by === "action" && origin.signal ? origin.parent : undefined;
}

/** What shows of an act before it is understood: that someone is addressing someone, but not what is said. */
function envelope(
  { id, concept, actor, args }: Doing,
): { id: string; concept: string; actor: string; values: typeof args } {
  return { id: `action/${id}`, concept: concept.name, actor: actor.id, values: { to: args.to } };
}

/** Merely matching such a subscription would give content away. */
function dependsOnContent({ where = {} }: Subscription): boolean {
  return Object.keys(where).some((name) => name !== "to");
}

function understands(observer: BodyEntity, { signals, delivered }: Utterance): boolean {
  if (delivered.has(observer)) return true;
  const spoken = signals.filter(({ doing }) => doing.concept.senses.includes("hearing"));
  const needed = observer.understands === "speech" && spoken.length > 0 ? spoken : signals;
  return needed.length > 0 && needed.every((signal) => signal.isFollowedBy(observer));
}
