import type { Vec2, Vec3 } from "../../basics/space.ts";
import type { Layout } from "../../wire/layout.ts";
import { norm } from "../navigation/convex.ts";
import type { MeshNavigation } from "../navigation/navigation.ts";
import type { Crowd, Progress, Zone } from "../services.ts";
import { Ground } from "./ground.ts";
import { Itinerary } from "./itinerary.ts";
import { entersZone } from "./keep_out.ts";
import { newWalker, type Walker } from "./walker.ts";
import { Walking } from "./walking.ts";

/** Longer steps are taken in parts no longer than this, in seconds, for which the model is tuned. */
const MAX_STEP = 0.05;

/** Nobody goes faster than this, in m/s. */
export const MAX_SPEED = 12;

const NO_ZONES: readonly Zone[] = [];

type Report = (id: string, at: Vec3, velocity: Vec2) => void;

/** A crowd on the floor of `navigation`, which must be given each layout first. */
export function createCrowd(navigation: MeshNavigation): Crowd {
  return new MeshCrowd(new Ground(navigation.mesh));
}

class MeshCrowd implements Crowd {
  readonly #ground: Ground;
  readonly #walking: Walking;
  readonly #byId = new Map<string, Walker>();
  readonly #openDoors = new Set<string>();
  #doors: ReadonlySet<string> = new Set();

  constructor(ground: Ground) {
    this.#ground = ground;
    this.#walking = new Walking(ground);
  }

  setLayout(layout: Layout): void {
    this.#doors = new Set(layout.doorways.map((doorway) => doorway.id));
    this.#ground.closedDoors.clear();
    for (const id of this.#doors) if (!this.#openDoors.has(id)) this.#ground.closedDoors.add(id);
    for (const walker of this.#walking.walkers) {
      this.#findFooting(walker);
      if (walker.spot && walker.itinerary?.isIntact(walker.spot) === false) this.#walking.rest(walker, "lost");
    }
  }

  setDoorOpen(id: string, open: boolean): void {
    if (open) {
      this.#openDoors.add(id);
      this.#ground.closedDoors.delete(id);
      return;
    }
    this.#openDoors.delete(id);
    if (!this.#doors.has(id)) return;
    this.#ground.closedDoors.add(id);
    for (const walker of this.#walking.walkers) if (walker.spot?.cell.doors.includes(id)) this.#findFooting(walker);
  }

  add(id: string, at: Vec3, radius: number): void {
    requireFinite(id, "place", [...at, radius]);
    this.remove(id);
    const { bodies, walkers } = this.#walking;
    const walker = newWalker(id, bodies.add());
    walkers.push(walker);
    this.#byId.set(id, walker);
    [bodies.x[walker.body], bodies.y[walker.body], bodies.z[walker.body]] = at;
    this.resize(id, radius);
    this.#findFooting(walker);
  }

  remove(id: string): void {
    const walker = this.#byId.get(id);
    if (!walker) return;
    const { bodies, walkers } = this.#walking;
    const last = walkers.pop()!;
    bodies.remove(walker.body);
    if (last !== walker) {
      last.body = walker.body;
      walkers[last.body] = last;
    }
    this.#byId.delete(id);
    walker.changed = false;
  }

  resize(id: string, radius: number): void {
    requireFinite(id, "resize", [radius]);
    const walker = this.#walker(id);
    this.#walking.bodies.radius[walker.body] = radius;
    this.#walking.settle(walker);
  }

  follow(id: string, points: readonly Vec3[], speed: number, within: number, avoid: readonly Zone[] = []): void {
    requireFinite(id, "send", [...points.flat(), speed, within]);
    const walker = this.#walker(id), { spot, itinerary: previous } = walker;
    if (!spot || points.length === 0) return this.#walking.rest(walker, spot ? "arrived" : "lost");
    const itinerary = new Itinerary(this.#ground, this.#placeOf(walker), points, within);
    // Fresh points for a walk in progress do not restart the wait, or it could never be found stuck.
    if (previous) itinerary.record = itinerary.remainingFrom(spot) + previous.record - previous.remainingFrom(spot);
    walker.avoids = avoid.filter((zone) => !entersZone(zone, [this.#placeOf(walker), ...points]));
    this.#setOff(walker, itinerary, speed);
  }

  steer(id: string, velocity: Vec2): void {
    const x = velocity[0], z = velocity[1], speed = norm(x, z);
    if (!Number.isFinite(speed)) requireFinite(id, "steer", [x, z]);
    const walker = this.#walker(id);
    if (!walker.spot || speed === 0) return this.#walking.rest(walker, walker.spot ? "idle" : "lost");
    const { wishX, wishZ, remaining } = this.#walking.bodies;
    wishX[walker.body] = x / speed;
    wishZ[walker.body] = z / speed;
    remaining[walker.body] = Infinity;
    walker.avoids = NO_ZONES;
    this.#setOff(walker, null, speed);
  }

  halt(id: string): void {
    this.#walking.rest(this.#walker(id), "idle");
  }

  progress(id: string): Progress {
    return this.#byId.get(id)?.progress ?? "idle";
  }

  step(seconds: number, moved: Report): void {
    const { walkers } = this.#walking;
    for (const walker of walkers) walker.velocityX = walker.velocityZ = 0;
    const parts = Math.ceil(seconds / MAX_STEP - 1e-9);
    for (let part = 0; part < parts; part++) this.#walking.step(seconds / parts);
    // The list is made first, so that whoever is told may add and remove people.
    for (const walker of walkers.filter((walker) => walker.changed)) {
      if (!walker.changed) continue;
      // Someone who is reported as moving is owed a report on stopping.
      walker.changed = walker.velocityX !== 0 || walker.velocityZ !== 0;
      moved(walker.id, this.#placeOf(walker), [walker.velocityX, walker.velocityZ]);
    }
  }

  #setOff(walker: Walker, itinerary: Itinerary | null, speed: number): void {
    walker.itinerary = itinerary;
    walker.finished = null;
    walker.pace = Math.max(0, Math.min(speed, MAX_SPEED));
    walker.progress = "walking";
  }

  /** Puts a walker on the floor as it is now, clear of solids and closed doors. */
  #findFooting(walker: Walker): void {
    walker.spot = this.#ground.spotFor(this.#placeOf(walker));
    if (!walker.spot && walker.progress === "walking") this.#walking.rest(walker, "lost");
    if (walker.spot && this.#walking.place(walker)) this.#walking.settle(walker);
  }

  #placeOf({ body }: Walker): Vec3 {
    const { x, y, z } = this.#walking.bodies;
    return [x[body], y[body], z[body]];
  }

  #walker(id: string): Walker {
    const walker = this.#byId.get(id);
    if (!walker) throw new Error(`Cannot move "${id}": nobody with that id is in the crowd.`);
    return walker;
  }
}

function requireFinite(id: string, verb: string, values: readonly number[]): void {
  const bad = values.find((value) => !Number.isFinite(value));
  if (bad !== undefined) throw new RangeError(`Cannot ${verb} "${id}": found ${bad}, wanted a finite number.`);
}
