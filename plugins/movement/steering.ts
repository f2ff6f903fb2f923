import { direction, distance, type Execution, perform, type Steps, type Vec2, type Vec3 } from "incarna";
import {
  Arrive,
  Body,
  Flee,
  FollowPoints,
  MatchVelocity,
  Seek,
  Separate,
  Steer,
  type Steering,
  Wander,
} from "incarna/concepts";
import { placeOf } from "./place_of.ts";

type Motion = Execution<typeof Steering>;

/** Gives the velocity that one behaviour wants now, as a share of full speed, or null once it has done its job. */
type Behaviour = () => Steps<Vec2 | null>;

const STILL: Vec2 = [0, 0];
/** How near counts as there, in metres: to a place, and to the middle of an entity. */
const THERE = 0.25;
const BESIDE = 1;
const SLOWING_DISTANCE = 1.5;
/** How hard someone at no distance at all repels, as a share of full speed. */
const CLOSEST_URGE = 2;
/** In radians for each square root of a second. */
const WANDER_JITTER = 0.9;
/** A wanderer that covers less than this share of its speed has walked into something, and turns away. */
const BLOCKED_SHARE = 0.25;
const SECONDS_BETWEEN_CHECKS = 0.5;
/** Steering with no time limit ends once the body has pressed on for this many seconds without getting anywhere. */
const STUCK_SECONDS = 30;
/** Behaviours that want less than this share of full speed are at rest, rather than pressing on. */
const RESTING_SHARE = 0.1;

function scaled([x, z]: Vec2, factor: number): Vec2 {
  return [x * factor, z * factor];
}

/** A place given without a height is on the lowest floor, however high that lies. */
function metresTo({ actor: { at } }: Motion, [x, y, z]: Vec3): number {
  return distance(at, [x, y === 0 ? at[1] : y, z]);
}

function towards(motion: Motion, target: Vec3 | string, pace: (metres: number) => number | null): Behaviour {
  return function* () {
    const at = yield* placeOf(motion, target);
    const share = pace(metresTo(motion, at));
    return share === null ? null : scaled(direction(motion.actor.at, at) ?? motion.actor.facing, share);
  };
}

const seek = (motion: Motion, target: Vec3 | string): Behaviour => towards(motion, target, () => 1);

const flee = (motion: Motion, target: Vec3 | string, safe = Infinity): Behaviour =>
  towards(motion, target, (metres) => metres < safe ? -1 : null);

function arrive(motion: Motion, target: Vec3 | string): Behaviour {
  const stop = typeof target === "string" ? BESIDE : THERE;
  return towards(
    motion,
    target,
    (metres) => metres > stop ? Math.min(1, (metres - stop + THERE) / SLOWING_DISTANCE) : null,
  );
}

function match(motion: Motion, target: string): Behaviour {
  let last = STILL;
  return function* () {
    const seen = (yield* motion.locate(target))?.seen ?? motion.fail("target gone");
    const velocity = seen ? motion.world.get(Body, target)?.velocity as Vec2 | undefined : undefined;
    return last = velocity ? scaled(velocity, 1 / (speedOf(motion) || 1)) : last;
  };
}

/** A behaviour that needs to ask the engine nothing. */
function immediate(wanted: () => Vec2 | null): Behaviour {
  // deno-lint-ignore require-yield
  return function* () {
    return wanted();
  };
}

function points(motion: Motion, list: readonly Vec3[], loop: boolean): Behaviour {
  const { actor } = motion;
  let next = 0;
  return immediate(() => {
    if (next < list.length && metresTo(motion, list[next]) < THERE) next = loop ? (next + 1) % list.length : next + 1;
    return next < list.length ? direction(actor.at, list[next]) ?? STILL : null;
  });
}

function wander(motion: Motion): Behaviour {
  const { actor, world, random } = motion;
  let heading = Math.atan2(actor.facing[1], actor.facing[0]);
  let checked = { at: actor.at, time: world.time };
  return immediate(() => {
    heading += random.normal(0, WANDER_JITTER * Math.sqrt(world.step));
    const elapsed = world.time - checked.time;
    if (elapsed >= SECONDS_BETWEEN_CHECKS) {
      if (distance(actor.at, checked.at) < BLOCKED_SHARE * speedOf(motion) * elapsed) {
        heading += random.uniform(0.5, 1.5) * Math.PI;
      }
      checked = { at: actor.at, time: world.time };
    }
    return [Math.cos(heading), Math.sin(heading)];
  });
}

/** Only those in view or within reach count. Finding that out takes a tick, so the neighbours are checked in turn. */
function separate(motion: Motion, spacing: number): Behaviour {
  const { actor, world } = motion;
  /** In the order in which they were checked. */
  const noticed = new Map<string, boolean>();
  return function* () {
    const near = world.near(Body, actor.at, spacing).filter(({ id }) => id !== actor.id);
    for (const id of noticed.keys()) if (!near.some((other) => other.id === id)) noticed.delete(id);
    const due = near.find(({ id }) => !noticed.has(id))?.id ?? noticed.keys().next().value;
    if (due !== undefined) {
      const located = yield* motion.locate(due);
      noticed.delete(due);
      noticed.set(due, located !== null && (located.seen || located.reach !== null));
    }

    let [x, z] = STILL;
    for (const other of near.filter(({ id }) => noticed.get(id) && world.get(Body, id))) {
      const away = direction(other.at, actor.at);
      const urge = CLOSEST_URGE * Math.max(0, 1 - distance(other.at, actor.at) / spacing);
      if (away) [x, z] = [x + away[0] * urge, z + away[1] * urge];
    }
    return [x, z];
  };
}

function speedOf({ args, actor }: Motion): number {
  return args.speed ?? actor.speed;
}

/** Steers by the weighted sum of the behaviours, until the time is up or one of them has done its job. */
function* steer(motion: Motion, weighted: readonly (readonly [Behaviour, number])[]): Steps {
  const { actor, args: { seconds, face } } = motion;
  let moved = { at: actor.at, time: 0 };
  while (motion.elapsed < (seconds ?? Infinity)) {
    const began = motion.elapsed;
    let sum = STILL;
    for (const [behaviour, weight] of weighted) {
      const wanted = yield* behaviour();
      if (!wanted) return;
      sum = [sum[0] + wanted[0] * weight, sum[1] + wanted[1] * weight];
    }
    if (face !== null) motion.face(direction(actor.at, yield* placeOf(motion, face)));
    if (actor.posture !== "standing" || actor.heldBy !== null) motion.fail("cannot walk");
    motion.steer(scaled(sum, speedOf(motion) / Math.max(1, Math.hypot(...sum))));
    const resting = Math.hypot(...sum) < RESTING_SHARE;
    if (resting || distance(actor.at, moved.at) > THERE) moved = { at: actor.at, time: began };
    else if (seconds === null && began - moved.time > STUCK_SECONDS) motion.fail("stuck");
    if (motion.elapsed === began) yield;
  }
}

function blend(motion: Execution<typeof Steer>): Steps {
  const { args } = motion;
  const weighted: [Behaviour, number][] = [
    [wander(motion), args.wander],
    [separate(motion, args.spacing), args.separate],
  ];
  const targeted: Record<string, Behaviour | null> = {
    seek: args.seek === null ? null : seek(motion, args.seek),
    flee: args.flee === null ? null : flee(motion, args.flee),
    arrive: args.arrive === null ? null : arrive(motion, args.arrive),
    match: args.match === null ? null : match(motion, args.match),
    points: args.points.length === 0 ? null : points(motion, args.points, false),
  };
  const weights = Object(args.weights) as Record<string, unknown>;
  const stray = Object.keys(weights).find((name) => !targeted[name] || typeof weights[name] !== "number");
  if (stray !== undefined) motion.fail(`no use for the weight "${stray}"`);
  for (const [name, behaviour] of Object.entries(targeted)) {
    if (behaviour) weighted.push([behaviour, Number(weights[name] ?? 1)]);
  }
  return steer(motion, weighted.filter(([, weight]) => weight !== 0));
}

export const steeringActions = [
  perform(Seek, (motion) => steer(motion, [[seek(motion, motion.args.target), 1]])),
  perform(Flee, (motion) => steer(motion, [[flee(motion, motion.args.target, motion.args.distance), 1]])),
  perform(Arrive, (motion) => steer(motion, [[arrive(motion, motion.args.target), 1]])),
  perform(MatchVelocity, (motion) => steer(motion, [[match(motion, motion.args.target), 1]])),
  perform(FollowPoints, (motion) => steer(motion, [[points(motion, motion.args.points, motion.args.loop), 1]])),
  perform(Wander, (motion) => steer(motion, [[wander(motion), 1]])),
  perform(Separate, (motion) => steer(motion, [[separate(motion, motion.args.spacing), 1]])),
  perform(Steer, blend),
];
