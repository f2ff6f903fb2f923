import { InputError } from "../basics/input_error.ts";
import type { Vec2, Vec3 } from "../basics/space.ts";
import type { Layout } from "../wire/layout.ts";
import type { Progress } from "../wire/requests.ts";
import { TICK_SECONDS } from "../wire/time.ts";
import { norm } from "../world/navigation/convex.ts";
import type { ActionObserver, Doing } from "./action/doing.ts";
import { type Dampers, MOVEMENT } from "./dampers.ts";
import type { Memories } from "./memories.ts";
import type { BodyEntity, Simulation } from "./simulation.ts";

/** In radians a second: a half turn takes half a second. */
const TURN_RATE = 2 * Math.PI;
const TURN_COSINE = Math.cos(TURN_RATE * TICK_SECONDS), TURN_SINE = Math.sin(TURN_RATE * TICK_SECONDS);
/** Someone slower than this, in m/s, is shuffling, and does not turn to face that way. */
const SHUFFLE_SPEED = 0.15;
const NOTICEABLE_PACE_CHANGE = 0.05;

/** The building, and the version of the body's knowledge, that a route rests on. */
interface Basis {
  layout: Layout;
  knowledge: number;
}

/** What an action has the legs doing, and what the world was like when it planned that. */
interface Walk extends Basis {
  owner: Doing;
  /** Null while steering. */
  points: readonly Vec3[] | null;
  reported: Progress;
  pace: number;
}

/** Lets actions drive their body's legs through the crowd, and takes the legs back when they stop. */
export class Locomotion implements ActionObserver {
  readonly #walks = new Map<BodyEntity, Walk>();
  readonly #turns = new Map<BodyEntity, { owner: Doing; towards: Vec2 }>();
  /** For each action that has been given a route and has not set off on it yet. */
  readonly #planned = new WeakMap<Doing, Basis>();

  constructor(
    private readonly simulation: Simulation,
    private readonly memories: Memories,
    private readonly dampers: Dampers,
  ) {}

  /** The share of its speed that load and handicaps leave a body. */
  paceOf({ id, region }: BodyEntity): number {
    return this.simulation.world.holding.paceOf(id) * this.dampers.factor(MOVEMENT, id, region);
  }

  routeOf(body: BodyEntity): readonly Vec3[] | null {
    return this.#walks.get(body)?.points ?? null;
  }

  /** Whatever changes from now on makes the action's next walk stale, even before it has begun. */
  planned(owner: Doing): void {
    this.#planned.set(owner, this.#basisOf(owner.actor));
  }

  follow(owner: Doing, points: readonly Vec3[], speed: number, within: number): void {
    const walk = this.#begin(owner, points);
    if (!walk) return;
    const { actor } = owner;
    const hazards = this.memories.of(actor).hazards(actor.radius);
    this.simulation.world.crowd.follow(actor.id, points, speed * walk.pace, within, hazards);
  }

  steer(owner: Doing, [x, z]: Vec2): void {
    const walk = this.#begin(owner, null);
    if (walk) this.simulation.world.crowd.steer(owner.actor.id, [x * walk.pace, z * walk.pace]);
  }

  /** Changes the velocity at which an action is steering. False, with nothing done, if it is not steering yet. */
  steerOn(owner: Doing, x: number, z: number): boolean {
    const { actor } = owner, walk = this.#walks.get(actor);
    if (walk?.owner !== owner || walk.points || !this.#canWalk(actor)) return false;
    const pace = this.paceOf(actor);
    walk.reported = "walking";
    this.simulation.world.crowd.steer(actor.id, [x * pace, z * pace]);
    return true;
  }

  halt(owner: Doing): void {
    const { actor } = owner;
    if (this.#walks.get(actor)?.owner !== owner) return;
    this.#walks.delete(actor);
    if (this.simulation.world.isWalker(actor.id)) this.simulation.world.crowd.halt(actor.id);
  }

  /** Turns the body and keeps it facing that way, wherever it walks. Null lets it face where it goes again. */
  face(owner: Doing, towards: Vec2 | null): void {
    if (towards) this.#turns.set(owner.actor, { owner, towards });
    else if (this.#turns.get(owner.actor)?.owner === owner) this.#turns.delete(owner.actor);
  }

  interrupted(doing: Doing): void {
    if (this.#walks.get(doing.actor)?.owner === doing) doing.inform({ type: "progress", progress: "lost" });
    this.ended(doing);
  }

  ended(doing: Doing): void {
    this.halt(doing);
    this.face(doing, null);
  }

  /** Moves the world by one tick. */
  step(): void {
    const { world, store } = this.simulation;
    world.step(this.#facingAfterStep);
    for (const [body, { towards }] of this.#turns) {
      store.move(store.slotOf(body), body.at, body.velocity as Vec2, turnTowards(body.facing, towards));
    }
  }

  readonly #facingAfterStep = (body: BodyEntity, velocity: Vec2): Vec2 => {
    const speed = norm(velocity[0], velocity[1]);
    if (speed <= SHUFFLE_SPEED || !this.#walks.has(body) || this.#turns.has(body)) return body.facing;
    return turnTowards(body.facing, [velocity[0] / speed, velocity[1] / speed]);
  };

  /** Tells each action how its walk is going, and when the plan behind it has gone stale. */
  review(): void {
    const layout = this.simulation.world.settle();
    for (const walk of this.#walks.values()) {
      const canWalk = this.#canWalk(walk.owner.actor);
      const progress = canWalk ? this.#progressOf(walk.owner.actor, walk, layout) : "stuck";
      if (progress !== walk.reported) walk.owner.inform({ type: "progress", progress });
      walk.reported = progress;
      if (!canWalk) this.halt(walk.owner);
    }
  }

  #progressOf(body: BodyEntity, walk: Walk, layout: Layout): Progress {
    const progress = this.simulation.world.crowd.progress(body.id);
    if (progress === "arrived" || progress === "stuck" || !walk.points) return progress;
    const stale = progress === "idle" || walk.layout !== layout || walk.knowledge !== this.memories.of(body).version ||
      Math.abs(walk.pace - this.paceOf(body)) > NOTICEABLE_PACE_CHANGE;
    return stale ? "lost" : progress;
  }

  #canWalk(body: BodyEntity): boolean {
    return body.posture === "standing" && this.simulation.world.isWalker(body.id);
  }

  #begin(owner: Doing, points: readonly Vec3[] | null): Walk | null {
    const { actor } = owner;
    if (!owner.holds("legs")) throw new InputError(`${owner.concept.name} needs "legs" among its resources to walk.`);
    const present = this.#basisOf(actor);
    if (!this.#canWalk(actor)) {
      owner.inform({ type: "progress", progress: "stuck" });
      return null;
    }
    const basis = this.#planned.get(owner) ?? present;
    this.#planned.delete(owner);
    const walk: Walk = { owner, points, reported: "walking", pace: this.paceOf(actor), ...basis };
    this.#walks.set(actor, walk);
    return walk;
  }

  #basisOf(body: BodyEntity): Basis {
    return { layout: this.simulation.world.settle(), knowledge: this.memories.of(body).version };
  }
}

function turnTowards(facing: Vec2, wanted: Vec2): Vec2 {
  const x = facing[0], z = facing[1];
  if (x * wanted[0] + z * wanted[1] >= TURN_COSINE) return wanted;
  const sine = x * wanted[1] - z * wanted[0] < 0 ? -TURN_SINE : TURN_SINE;
  return [x * TURN_COSINE - z * sine, z * TURN_COSINE + x * sine];
}
