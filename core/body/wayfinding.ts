// Questions about space, answered from what one body knows or could see.
import type { Json } from "../ontology/json.ts";
import { Door, Region } from "../ontology/kernel/building.ts";
import { distance, type Vec3 } from "../ontology/space.ts";
import { aimAt } from "./aim.ts";
import type { Dampers } from "./dampers.ts";
import type { Locomotion } from "./locomotion.ts";
import type { Memories } from "./memories.ts";
import type { BodyEntity, Simulation } from "./simulation.ts";

/** Searches beyond this wait for a later tick, so that a crowd which sets off at once does not stall one. */
const MAX_ROUTES_PER_TICK = 100;
/** How wide a berth a walker gives a hazard, in metres. */
const HAZARD_MARGIN = 0.1;

interface RouteQuestion {
  to: Vec3;
  within: number;
  /** Doors to keep clear of, beside those believed locked. */
  shut: readonly string[];
}

export class Wayfinding {
  readonly #searches: (() => void)[] = [];

  constructor(
    private readonly simulation: Simulation,
    private readonly memories: Memories,
    private readonly dampers: Dampers,
    private readonly locomotion: Locomotion,
  ) {}

  /** Answers with a route and the seconds that it should take, or with the reason that there is none. */
  route(body: BodyEntity, { to, within, shut }: RouteQuestion, answer: (route: Json) => void): void {
    this.#searches.push(() => {
      const { world, store } = this.simulation;
      if (!store.is(body, "Body")) return;
      const knowledge = this.memories.of(body);
      const width = world.holding.widthOf(body);
      const found = world.navigation.route({
        from: body.at,
        to,
        within,
        width,
        shutDoors: new Set([...knowledge.shutDoors(), ...shut]),
        avoid: knowledge.hazards().map(({ at, radius }) => ({ at, radius: radius + width / 2 + HAZARD_MARGIN })),
      });
      if (typeof found === "string") return answer({ ok: false, reason: found });
      const speed = body.speed * this.locomotion.paceOf(body);
      const { points, length, doors } = found;
      answer({ ok: true, points, length, doors, seconds: speed > 0 ? length / speed : null });
    });
  }

  searchRoutes(): void {
    this.simulation.world.settle();
    for (const search of this.#searches.splice(0, MAX_ROUTES_PER_TICK)) search();
  }

  /**
   * Where a body takes an entity to be: where it is if it is in plain view (a pursuer keeps its eyes on the target,
   * so the field of view does not matter), or else where it was last. Naming something never perceived counts as
   * having been given directions to it. Null if it is known to be gone.
   */
  locate(body: BodyEntity, id: string): { at: Vec3; seen: boolean } | null {
    const { store } = this.simulation;
    const knowledge = this.memories.of(body);
    const [entity, remembered] = [store.get(id), knowledge.placeOf(id)];
    const seen = entity !== undefined && this.#inPlainView(body, aimAt(entity), id);
    if (entity && (seen || !remembered)) {
      knowledge.learn(id, store.ontology.get(entity.concept), { at: entity.at, heldBy: entity.heldBy ?? null });
      return { at: entity.at, seen };
    }
    if (!remembered || (!entity && this.#inPlainView(body, aimAt({ at: remembered }), id))) return null;
    return { at: remembered, seen: false };
  }

  /** The first opaque thing in a direction from the eyes, within the range of sight. */
  ray(body: BodyEntity, [x, y, z]: Vec3): Json {
    const { world, store } = this.simulation;
    const [eyes, range] = [aimAt(body), this.#sightRange(body)];
    const scale = range / distance([0, 0, 0], [x, y, z]);
    if (!(scale > 0 && scale < Infinity)) return null;
    const hit = world.sightlines.firstHit(eyes, [eyes[0] + x * scale, eyes[1] + y * scale, eyes[2] + z * scale]);
    return hit && { id: hit.id, concept: store.get(hit.id)?.concept ?? "Wall", distance: hit.distance };
  }

  /** Reminds the mind of the regions and doors that its body knows: where they are, not what state they are in. */
  recallFloorPlan(body: BodyEntity): void {
    const knowledge = this.memories.of(body);
    for (const [concept, fields] of [[Region, ["at", "from", "to"]], [Door, ["at", "width", "exit"]]] as const) {
      for (const entity of this.simulation.store.named(concept.name)) {
        if (knowledge.isFamiliar(entity.id)) this.memories.discover(body, entity, fields);
      }
    }
  }

  #sightRange(body: BodyEntity): number {
    return body.senses.includes("sight") ? body.sightRange * this.dampers.factor("sight", body.id, body.region) : 0;
  }

  #inPlainView(body: BodyEntity, point: Vec3, id: string): boolean {
    const eyes = aimAt(body);
    return distance(eyes, point) <= this.#sightRange(body) &&
      this.simulation.world.sightlines.blocker(eyes, point, id) === null;
  }
}
