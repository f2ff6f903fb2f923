import { direction, distance, type Execution, perform, type Steps } from "incarna";
import { Arrive, Flee, FollowPoints, MatchVelocity, Seek, Separate, Steer, Wander } from "incarna/concepts";
import {
  arrive,
  type Behaviour,
  flee,
  match,
  type Motion,
  points,
  seek,
  speedOf,
  THERE,
  Wandering,
} from "./behaviours.ts";
import { placeOf } from "./place_of.ts";
import { Separation } from "./separation.ts";

/** Steering with no time limit ends once the body has pressed on for this many seconds without getting anywhere. */
const STUCK_SECONDS = 30;
/** Behaviours that want less than this share of full speed are at rest, rather than pressing on. */
const RESTING_SHARE = 0.1;

interface Weighted {
  behaviour: Behaviour;
  weight: number;
}

/** Steers by the weighted sum of the behaviours, until the time is up or one of them has done its job. */
function* steer(motion: Motion, parts: readonly Weighted[]): Steps {
  const { actor, args: { seconds, face } } = motion;
  let movedFrom = actor.at, movedAt = 0;
  while (motion.elapsed < (seconds ?? Infinity)) {
    const began = motion.elapsed;
    let x = 0, z = 0;
    // An iterator that lives across a yield is never optimised away.
    for (let index = 0; index < parts.length; index++) {
      const { behaviour, weight } = parts[index], looking = behaviour.lookAround?.();
      if (looking) yield* looking;
      const wanted = behaviour.wanted();
      if (!wanted) return;
      x += wanted[0] * weight;
      z += wanted[1] * weight;
    }
    if (face !== null) motion.face(direction(actor.at, yield* placeOf(motion, face)));
    if (actor.posture !== "standing" || actor.heldBy !== null) motion.fail("cannot walk");
    const share = Math.sqrt(x * x + z * z), scale = speedOf(motion) / Math.max(1, share);
    motion.steer([x * scale, z * scale]);
    if (seconds === null) {
      if (share < RESTING_SHARE || distance(actor.at, movedFrom) > THERE) [movedFrom, movedAt] = [actor.at, began];
      else if (began - movedAt > STUCK_SECONDS) motion.fail("stuck");
    }
    if (motion.elapsed === began) yield;
  }
}

function steerBy(motion: Motion, behaviour: Behaviour): Steps {
  return steer(motion, [{ behaviour, weight: 1 }]);
}

function blend(motion: Execution<typeof Steer>): Steps {
  const { args } = motion;
  const weighted: Weighted[] = [
    { behaviour: new Wandering(motion), weight: args.wander },
    { behaviour: new Separation(motion, args.spacing), weight: args.separate },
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
    if (behaviour) weighted.push({ behaviour, weight: Number(weights[name] ?? 1) });
  }
  return steer(motion, weighted.filter(({ weight }) => weight !== 0));
}

export const steeringActions = [
  perform(Seek, (motion) => steerBy(motion, seek(motion, motion.args.target))),
  perform(Flee, (motion) => steerBy(motion, flee(motion, motion.args.target, motion.args.distance))),
  perform(Arrive, (motion) => steerBy(motion, arrive(motion, motion.args.target))),
  perform(MatchVelocity, (motion) => steerBy(motion, match(motion, motion.args.target))),
  perform(FollowPoints, (motion) => steerBy(motion, points(motion, motion.args.points, motion.args.loop))),
  perform(Wander, (motion) => steerBy(motion, new Wandering(motion))),
  perform(Separate, (motion) => steerBy(motion, new Separation(motion, motion.args.spacing))),
  perform(Steer, blend),
];
