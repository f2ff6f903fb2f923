import { type Concept, type EntityRecord, isA } from "../ontology/concept.ts";
import type { JsonMap } from "../basics/json.ts";
import { Body } from "../ontology/kernel/body.ts";
import { Door, Region } from "../ontology/kernel/building.ts";
import { contains } from "../ontology/kernel/extent.ts";
import { Hazard } from "../ontology/kernel/things.ts";
import { distance, type Vec3 } from "../basics/space.ts";
import type { Store } from "../wire/store.ts";
import type { Zone } from "../world/services.ts";
import type { BodyEntity } from "./simulation.ts";

/** The oldest are forgotten first. */
const MAX_PLACES_REMEMBERED = 2048;
/** A hazard that shifts or grows by less than this, in metres, is not worth a new route. */
const NOTICEABLE_CHANGE = 0.15;
const DOOR_REACH = 0.3;

/** Where a mover was last perceived. Whoever keeps watching it can write here, for as long as the memory is kept. */
export interface Place {
  at: Vec3;
  isKept: boolean;
}

/** What one body knows for finding its way. Percepts, the results of actions and its mind all add to it. */
export class Knowledge {
  /** Rises whenever something is learnt that could change a route. */
  version = 0;
  /** Where things that stay put were last perceived, so that their absence can be noticed. */
  readonly things = new Map<string, EntityRecord>();
  /** Rises whenever `things` changes. */
  thingsVersion = 0;
  readonly #movers = new Map<string, Place>();
  /** Those whose place it knew once and does not now. */
  readonly #lost = new Set<string>();
  readonly #locked = new Set<string>();
  readonly #hazards = new Map<string, Zone>();
  /** The regions and doors that it knows, or null if it knows them all. */
  #familiar: Set<string> | null = null;

  constructor(private readonly store: Store, body: BodyEntity) {
    this.brief(body.knows);
  }

  /** Knowing a room includes its inner doors, but an exit has to be named. */
  brief(knows: readonly string[] | null): void {
    this.version++;
    this.#familiar = knows && new Set(knows);
    if (!knows) return;
    const rooms = knows.flatMap((id) => this.store.find(Region, id) ?? []);
    for (const door of this.store.all(Door)) {
      if (!door.exit && rooms.some((room) => contains(room, door.at, DOOR_REACH))) this.#familiar!.add(door.id);
    }
  }

  learn(id: string, concept: Concept, values: JsonMap): void {
    const at = values.at as Vec3 | undefined;
    if (at && (isA(concept, Body) || values.heldBy)) this.placeMover(id, at);
    else if (at) this.#placeThing(id, concept, at);
    if (isA(concept, Hazard)) this.#learnHazard(id, concept, at, values.radius as number | undefined);
    if (!isA(concept, Door) && !isA(concept, Region)) return;
    if (this.#familiar) this.#note(this.#familiar, id);
    const locked = values.open === true ? false : values.locked;
    if (locked === true) this.#note(this.#locked, id);
    if (locked === false && this.#locked.delete(id)) this.version++;
  }

  placeMover(id: string, at: Vec3): Place {
    const place = this.#movers.get(id) ?? { at, isKept: true };
    place.at = at;
    // One that is known already only moves to the end of the line for forgetting.
    if (!this.#movers.delete(id)) {
      this.#dropPlace(id);
      this.#lost.delete(id);
    }
    this.#movers.set(id, place);
    if (this.#movers.size > MAX_PLACES_REMEMBERED) this.#dropPlace(this.#movers.keys().next().value!);
    return place;
  }

  forget(id: string): void {
    if (this.#dropPlace(id)) this.#lost.add(id);
    if (this.#lost.size > MAX_PLACES_REMEMBERED) this.#lost.delete(this.#lost.values().next().value!);
    if (this.#hazards.delete(id) || this.#locked.delete(id)) this.version++;
  }

  placeOf(id: string): Vec3 | undefined {
    return this.things.get(id)?.at ?? this.#movers.get(id)?.at;
  }

  hasLost(id: string): boolean {
    return this.#lost.has(id);
  }

  isFamiliar(id: string): boolean {
    return this.#familiar?.has(id) ?? true;
  }

  /** The doors believed locked, and those never heard of. */
  shutDoors(): string[] {
    const strange = this.#familiar ? this.store.all(Door).filter(({ id }) => !this.isFamiliar(id)) : [];
    return [...this.#locked, ...strange.map(({ id }) => id)];
  }

  /** The hazards that it believes in, each widened by so many metres. */
  hazards(berth: number): Zone[] {
    return [...this.#hazards.values()].map(({ at, radius }) => ({ at, radius: radius + berth }));
  }

  #note(known: Set<string>, id: string): void {
    if (!known.has(id)) this.version++;
    known.add(id);
  }

  #placeThing(id: string, { name }: Concept, at: Vec3): void {
    this.#dropPlace(id);
    this.#lost.delete(id);
    this.things.set(id, { id, concept: name, at, ...this.#outlineOf(id) });
    this.thingsVersion++;
    if (this.things.size > MAX_PLACES_REMEMBERED) this.#dropPlace(this.things.keys().next().value!);
  }

  /** Whether it had one. */
  #dropPlace(id: string): boolean {
    const place = this.#movers.get(id);
    if (place) place.isKept = false;
    else if (this.things.has(id)) this.thingsVersion++;
    return this.#movers.delete(id) || this.things.delete(id);
  }

  /** What decides from where a thing shows, and so from where its absence does: a key's does not over a sofa. */
  #outlineOf(id: string): JsonMap {
    const { size = null, height = null, radius = null, region = null }: JsonMap = this.store.get(id) ?? {};
    return { size, height, radius, region };
  }

  #learnHazard(id: string, concept: Concept, seenAt: Vec3 | undefined, seenRadius: number | undefined): void {
    const old = this.#hazards.get(id);
    const at = seenAt ?? old?.at;
    const radius = seenRadius ?? old?.radius ?? concept.fields.radius.default as number;
    if (!at || (old && distance(old.at, at) + Math.abs(old.radius - radius) < NOTICEABLE_CHANGE)) return;
    this.#hazards.set(id, { at, radius });
    if (this.#hazards.size > MAX_PLACES_REMEMBERED) this.#hazards.delete(this.#hazards.keys().next().value!);
    this.version++;
  }
}
