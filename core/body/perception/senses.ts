import { type Concept, type EntityRecord, sensesOf } from "../../ontology/concept.ts";
import type { Json, JsonMap } from "../../basics/json.ts";
import { Hazard } from "../../ontology/kernel/things.ts";
import { angleBetween, direction, distance, type Vec3 } from "../../basics/space.ts";
import type { SenseData } from "../../wire/notices.ts";
import type { SensorSpec } from "../../wire/replies.ts";
import type { Probe, Signal } from "../../wire/requests.ts";
import { aimAt } from "../aim.ts";
import type { Dampers } from "../dampers.ts";
import type { BodyEntity, Simulation } from "../simulation.ts";

/** Something to be sensed: an entity, an event, an action, or the place where an entity used to be. */
export interface Stimulus {
  record: EntityRecord;
  /** The entity that it is or comes from, whose own bulk is no obstacle. */
  source?: EntityRecord;
}

/** One sensor's attempt on one stimulus. Its clarity is 0 until the sensor has answered. */
export interface Glimpse extends SenseData {
  /** Why nothing was sensed. */
  why: string | null;
}

const OUT_OF_RANGE = miss("out of range");
const OUT_OF_VIEW = miss("out of view");

function miss(why: string): Glimpse {
  return { sense: "", distance: 0, angle: 0, clarity: 0, why };
}

/** The engine's half of sensing: range, field of view and obstacles. What passes goes to the sensor's plugin. */
export class Senses {
  /** How many lines have been tested against the building so far. */
  lineOfSightTests = 0;
  #pending: { probe: Probe; glimpse: Glimpse }[] = [];
  readonly #noise = new Map<string, Signal[]>();

  constructor(
    private readonly simulation: Simulation,
    private readonly dampers: Dampers,
    readonly sensors: ReadonlyMap<string, SensorSpec>,
    private readonly ongoing: (concept: string) => Stimulus[],
  ) {}

  of(observer: BodyEntity): SensorSpec[] {
    return observer.senses.flatMap((sense) => this.sensors.get(sense) ?? []);
  }

  rangeOf(observer: BodyEntity, sensor: SensorSpec): number {
    return parameter(observer, sensor.range, Infinity);
  }

  perceives(sense: string, concept: Concept, field: string): boolean {
    const senses = sensesOf(concept, field);
    return senses.includes(sense) || (senses.length > 0 && this.sensors.get(sense)!.reveals.includes(field));
  }

  /** Tries each of an observer's senses that suits an event or action. */
  tryAll(observer: BodyEntity, concept: Concept, stimulus: Stimulus): Glimpse[] {
    const suitable = this.of(observer).filter(({ sense }) =>
      concept.senses.includes(sense) || Object.values(concept.fields).some(({ senses }) => senses?.includes(sense))
    );
    return suitable.map((sensor) => this.try(observer, sensor, stimulus));
  }

  try(observer: BodyEntity, sensor: SensorSpec, stimulus: Stimulus): Glimpse {
    const { record, source } = stimulus;
    const { sense, obstacles } = sensor;
    const metres = distance(observer.at, record.at);
    if (metres > this.rangeOf(observer, sensor)) return OUT_OF_RANGE;

    const towards = direction(observer.at, record.at);
    const angle = towards ? angleBetween(observer.gaze ?? observer.facing, towards) : 0;
    if (angle - this.#halfWidth(record, metres) > parameter(observer, sensor.fieldOfView, 360) / 2) return OUT_OF_VIEW;

    if (obstacles === "block") {
      this.lineOfSightTests++;
      const blocker = this.simulation.world.sightlines.blocker(aimAt(observer), aimOf(stimulus), source?.id);
      if (blocker !== null) return miss(`hidden by "${blocker}"`);
    }
    const acuity = this.dampers.factor(sense, observer.id, observer.region, source?.region as string | null ?? null);
    const signal = this.#signal(observer, stimulus, obstacles === "measure");
    const noise = this.#noiseAt(observer, sensor).filter(({ stimulus: other }) => other !== record);
    const glimpse: Glimpse = { sense, distance: metres, angle, clarity: 0, why: null };
    this.#pending.push({ probe: { ...signal, sense, observer: observer.id, angle, acuity, noise }, glimpse });
    return glimpse;
  }

  /** This tick's probes, each with the function that takes its sensor's answer. */
  takeProbes(): { probe: Probe; answer(clarity: number | string): void }[] {
    const pending = this.#pending;
    this.#pending = [];
    this.#noise.clear();
    return pending.map(({ probe, glimpse }) => ({
      probe,
      answer(clarity): void {
        if (typeof clarity === "number" && clarity > 0) glimpse.clarity = Math.min(1, clarity);
        else glimpse.why = typeof clarity === "string" ? clarity : "too faint";
      },
    }));
  }

  /** The fields of an event or action that these glimpses reveal. */
  reveal(
    concept: Concept,
    values: JsonMap,
    glimpses: readonly Glimpse[],
    wanted?: readonly string[],
  ): Record<string, Json> {
    const shown = (wanted ?? Object.keys(concept.fields)).filter((name) =>
      glimpses.some(({ sense, clarity }) => clarity > 0 && this.perceives(sense, concept, name))
    );
    return Object.fromEntries(shown.map((name) => [name, values[name]]));
  }

  /** A fire is noticed by its edge. Anything else has to have its middle in view. */
  #halfWidth(record: EntityRecord, metres: number): number {
    if (!this.simulation.store.is(record, Hazard.name)) return 0;
    const radius = record.radius as number;
    return metres <= radius ? 180 : Math.asin(radius / metres) * 180 / Math.PI;
  }

  #signal(observer: BodyEntity, stimulus: Stimulus, measure: boolean): Signal {
    const { record, source } = stimulus;
    const { store, world } = this.simulation;
    if (measure) this.lineOfSightTests++;
    return {
      stimulus: store.get(record.id) === record ? record.id : record,
      distance: distance(observer.at, record.at),
      barriers: measure ? world.sightlines.barriers(aimAt(observer), aimOf(stimulus), source?.id) : [],
    };
  }

  #noiseAt(observer: BodyEntity, sensor: SensorSpec): Signal[] {
    if (sensor.maskedBy === null) return [];
    const key = `${observer.id}/${sensor.sense}`;
    if (!this.#noise.has(key)) {
      const range = this.rangeOf(observer, sensor);
      const near = this.ongoing(sensor.maskedBy).filter(({ record }) => distance(observer.at, record.at) <= range);
      this.#noise.set(key, near.map((noise) => this.#signal(observer, noise, sensor.obstacles !== "ignore")));
    }
    return this.#noise.get(key)!;
  }
}

/** The sense data of the clearest of some glimpses, or null if none sensed anything. */
export function clearest(glimpses: readonly Glimpse[]): SenseData | null {
  let best: Glimpse | null = null;
  for (const glimpse of glimpses) if (glimpse.clarity > (best?.clarity ?? 0)) best = glimpse;
  return best && { sense: best.sense, distance: best.distance, angle: best.angle, clarity: best.clarity };
}

function aimOf({ record, source }: Stimulus): Vec3 {
  return aimAt(source?.at === record.at ? source : { at: record.at });
}

function parameter(observer: BodyEntity, declared: number | string | null, unbounded: number): number {
  if (typeof declared !== "string") return declared ?? unbounded;
  const value = (observer as unknown as EntityRecord)[declared];
  return typeof value === "number" ? value : 0;
}
