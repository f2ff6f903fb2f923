import type { JsonMap } from "../../basics/json.ts";
import { matches } from "../../ontology/where.ts";
import {
  ENTERED,
  LEFT,
  MISSING,
  type NumberedSenseData,
  type PerceptBatch,
  PerceptWriter,
  UPDATED,
} from "../../wire/percept_batch.ts";
import type { Knowledge, Place } from "../knowledge.ts";
import type { Simulation } from "../simulation.ts";
import type { ComputedFields } from "./computed_fields.ts";
import type { Reading, Snapshot } from "./reading.ts";
import { clearest } from "./sense.ts";
import type { Senses } from "./senses.ts";
import type { Target, Targets } from "./targets.ts";
import type { Look, Watch } from "./watch.ts";

const NO_FIELDS: readonly string[] = [];

/** What one subscription has of one entity, with the sense data of the last time that it sensed it. */
export class Sighting implements NumberedSenseData {
  sense = 0;
  distance = 0.5;
  angle = 0.5;
  clarity = 0.5;
  /** While a look is being reported: what its senses yield, if any of them sensed it. */
  reading: Reading | undefined = undefined;
  isTold = false;
  /** What was last told, if only changes are. */
  snapshot: Snapshot | undefined = undefined;
  /** The body's memory of where it is, if it is a mover. */
  place: Place | undefined = undefined;

  constructor(readonly target: Target) {}
}

/** Turns looks that the sensors have answered into percepts, and into what the body knows of where things are. */
export class Reports {
  readonly #writer = new PerceptWriter();

  constructor(
    private readonly simulation: Simulation,
    private readonly senses: Senses,
    private readonly targets: Targets,
    private readonly computed: ComputedFields,
  ) {}

  present(look: Look): void {
    const { watch } = look, { inRange } = watch, writer = this.#writer;
    // What was removed leaves first, since something new may have taken its id.
    for (const sighting of inRange) {
      if (sighting.target.isRemoved) writer.add(LEFT, writer.gone(sighting.target.entity), NO_FIELDS, sighting);
      else sighting.target.sighting = sighting;
    }
    this.#gather(look);
    let kept = 0;
    for (const sighting of inRange) {
      const { target, reading } = sighting;
      target.sighting = sighting.reading = undefined;
      if (reading && reading.fields.length > 0 && this.#meetsConditions(watch, target, reading)) {
        this.#tell(watch, sighting, reading);
        inRange[kept++] = sighting;
      } else if (sighting.isTold && !target.isRemoved) writer.add(LEFT, target.slot, NO_FIELDS, sighting);
    }
    while (inRange.length > kept) inRange.pop();
    writer.endLook(watch.watcher.self.slot, watch.subscription.id);
  }

  absent({ watch: { watcher: { knowledge, self }, subscription }, absent }: Look): void {
    for (const [memory, glimpses] of absent ?? []) {
      const data = clearest(glimpses);
      const foundElsewhere = (knowledge.placeOf(memory.id) ?? memory.at) !== memory.at;
      if (!data || foundElsewhere) continue;
      knowledge.forget(memory.id);
      const sense = this.senses.all.findIndex(({ name }) => name === data.sense);
      this.#writer.add(MISSING, this.#writer.gone(memory), NO_FIELDS, { ...data, sense });
    }
    this.#writer.endLook(self.slot, subscription.id);
  }

  take(): PerceptBatch {
    const computed = this.computed.wanted().map(({ slot, field, value }) => [slot, field, value] as const);
    return this.#writer.take(this.senses.all.map(({ name }) => name), computed);
  }

  /** Gives each entity that was sensed a sighting, with what all the senses yield and the data of the clearest. */
  #gather({ watch: { inRange, plans }, present }: Look): void {
    for (const { sense, probes } of present) {
      for (const probe of probes) {
        const clarity = sense.clarity(probe);
        if (clarity === 0) continue;
        const target = this.targets.inSlot(sense.probes.target(probe));
        if (!target.sighting) inRange.push(target.sighting = new Sighting(target));
        const { sighting } = target;
        if (!sighting.reading || clarity > sighting.clarity) {
          sighting.sense = sense.index;
          sighting.distance = sense.probes.distance(probe);
          sighting.angle = sense.probes.angle(probe);
          sighting.clarity = clarity;
        }
        sighting.reading = (sighting.reading ?? plans.unsensed(target.concept)!).with(sense.index);
      }
    }
  }

  /** Those on stored fields were checked before sensing. */
  #meetsConditions({ where }: Watch, target: Target, reading: Reading): boolean {
    return !where || reading.plan.computed.length === 0 ||
      matches(this.#read(target, reading, reading.plan.tested), where);
  }

  #tell({ rate, watcher: { knowledge } }: Watch, sighting: Sighting, reading: Reading): void {
    const { target, snapshot: before } = sighting;
    let news = reading.fields;
    if (typeof rate !== "number") {
      const now = sighting.snapshot = reading.snapshot(target, this.simulation.tick, this.computed);
      if (before) news = now === before ? NO_FIELDS : now.changedSince(before);
      // What has been forgotten while in range is told again in full.
      if (reading.showsPlace && !sighting.place?.isKept && !knowledge.placeOf(target.entity.id)) news = reading.fields;
      if (news.length === 0) return;
    }
    this.#learn(knowledge, sighting, reading);
    this.#writer.add(sighting.isTold ? UPDATED : ENTERED, target.slot, news, sighting);
    sighting.isTold = true;
  }

  #learn(knowledge: Knowledge, sighting: Sighting, reading: Reading): void {
    const { target, place } = sighting, { entity } = target, { teaches } = reading.plan;
    if (teaches !== "route" && !reading.showsPlace) return;
    if (teaches === "mover") {
      if (place?.isKept) place.at = entity.at;
      else sighting.place = knowledge.placeMover(entity.id, entity.at);
    } else if (
      teaches === "route" || !sighting.isTold || entity.heldBy || knowledge.things.get(entity.id)?.at !== entity.at
    ) {
      knowledge.learn(entity.id, target.concept, this.#read(target, reading, reading.fields));
    }
  }

  #read(target: Target, reading: Reading, names: readonly string[]): JsonMap {
    return Object.fromEntries(names.map((name) => [name, reading.valueOf(target, name, this.computed)]));
  }
}
