import type { Concept, EntityRecord } from "../../core/ontology/concept.ts";
import { type JsonMap, sameJson } from "../../core/basics/json.ts";
import { Ontology } from "../../core/ontology/ontology.ts";
import type { Layout } from "../../core/wire/layout.ts";
import { Store } from "../../core/wire/store.ts";
import type { Frame, Pose } from "../../core/wire/viewer_frames.ts";
import type { ChangesMessage, Numbered, WorldMessage } from "../../core/wire/viewer_messages.ts";
import { isPoseField, poseOf } from "../../core/wire/viewer_pose.ts";
import { PoseTrack } from "./pose_track.ts";

/** An entity, with what it takes to draw it. */
export interface Shown {
  readonly serial: number;
  readonly entity: EntityRecord;
  readonly concept: Concept;
  readonly pose: PoseTrack;
}

/** The browser's copy of one run's world. */
export class Replica {
  readonly store: Store;
  readonly about: Omit<WorldMessage, "concepts" | "layout" | "entities">;
  layout: Layout;
  readonly #byId = new Map<string, Shown>();
  readonly #bySerial = new Map<number, Shown>();
  /** Poses that overtook the news of their entity, which comes by the other socket. */
  readonly #early = new Map<number, Pose>();
  #newestSerial = -1;

  constructor({ concepts, layout, entities, ...about }: WorldMessage) {
    this.store = new Store(new Ontology(concepts));
    this.about = about;
    this.layout = layout;
    for (const numbered of entities) this.#add(numbered);
  }

  get(id: unknown): Shown | undefined {
    return typeof id === "string" ? this.#byId.get(id) : undefined;
  }

  all(): Iterable<Shown> {
    return this.#byId.values();
  }

  named(concept: string): Shown[] {
    return Array.from(this.store.named(concept), ({ id }) => this.#byId.get(id)!);
  }

  applyChanges({ removed, added, set }: ChangesMessage): void {
    for (const id of removed) {
      this.#bySerial.delete(this.#byId.get(id)!.serial);
      this.#byId.delete(id);
      this.store.remove(id);
    }
    for (const numbered of added) this.#add(numbered);
    for (const [id, values] of set) this.store.apply(["set", id, values]);
  }

  applyFrame({ poses }: Frame, glideMs: number): void {
    for (const [serial, pose] of poses) {
      const shown = this.#bySerial.get(serial);
      if (shown) this.#move(shown, pose, glideMs);
      else if (serial > this.#newestSerial) this.#early.set(serial, pose);
    }
  }

  /** Becomes these entities, for a replica that no server feeds. */
  mirror(entities: ReadonlyMap<string, EntityRecord>, glideMs: number): void {
    const removed = [...this.#byId].filter(([id, { concept }]) => entities.get(id)?.concept !== concept.name);
    this.applyChanges({ type: "changes", removed: removed.map(([id]) => id), added: [], set: [] });
    for (const entity of entities.values()) {
      const shown = this.#byId.get(entity.id);
      if (!shown) this.#add([this.#newestSerial + 1, entity]);
      else {
        const pose = poseOf(shown.concept, entity);
        if (!sameJson(pose, shown.pose.latest)) shown.pose.aim(pose, glideMs);
        this.store.set(entity.id, entity);
      }
    }
  }

  /** Moves everything on towards its latest pose. Returns whether anything moved. */
  advance(milliseconds: number): boolean {
    let moved = false;
    for (const { pose } of this.#byId.values()) moved = pose.advance(milliseconds) || moved;
    return moved;
  }

  #add([serial, record]: Numbered): void {
    this.store.add(record);
    const [entity, concept] = [this.store.get(record.id)!, this.store.ontology.get(record.concept)];
    const shown = { serial, entity, concept, pose: new PoseTrack(poseOf(concept, entity)) };
    this.#byId.set(entity.id, shown);
    this.#bySerial.set(serial, shown);
    this.#newestSerial = Math.max(this.#newestSerial, serial);
    const early = this.#early.get(serial);
    if (early) this.#move(shown, early, 1);
    this.#early.delete(serial);
  }

  #move({ entity, concept, pose: track }: Shown, pose: Pose, glideMs: number): void {
    track.aim(pose, glideMs);
    const values = Object.entries(pose).filter(([name]) => isPoseField(concept, name));
    this.store.apply(["set", entity.id, Object.fromEntries(values) as JsonMap]);
  }
}

export function nameOf({ id, label }: EntityRecord): string {
  return typeof label === "string" ? label : id;
}

export function hasSense({ senses }: EntityRecord, sense: string): boolean {
  return Array.isArray(senses) && senses.includes(sense);
}

/** A field that the viewer reads if the entity has it, and has it as a number. */
export function numberIn(entity: EntityRecord, name: string, otherwise: number): number {
  const value = entity[name];
  return typeof value === "number" ? value : otherwise;
}
