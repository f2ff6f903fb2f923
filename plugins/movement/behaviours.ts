import { direction, distance, type Execution, type Steps, type Vec2, type Vec3 } from "incarna";
import { Body, type Steering } from "incarna/concepts";
import { placeOf } from "./place_of.ts";

export type Motion = Execution<typeof Steering>;

export interface Behaviour {
  /** Whatever it has to find out first. That takes a tick, in which the body keeps its velocity. */
  lookAround?(): Steps;
  /** The velocity that it wants now, as a share of full speed, or null once it has done its job. */
  wanted(): Vec2 | null;
}

const STILL: Vec2 = [0, 0];
/** How near counts as there, in metres: to a place, and to the middle of an entity. */
export const THERE = 0.25;
const BESIDE = 1;
const SLOWING_DISTANCE = 1.5;

export function speedOf({ args, actor }: Motion): number {
  return args.speed ?? actor.speed;
}

function scaled(vector: Vec2, factor: number): Vec2 {
  return [vector[0] * factor, vector[1] * factor];
}

/** A place given without a height is on the lowest floor, however high that lies. */
function metresTo({ actor: { at } }: Motion, place: Vec3): number {
  return distance(at, place[1] === 0 ? [place[0], at[1], place[2]] : place);
}

function towards(motion: Motion, target: Vec3 | string, pace: (metres: number) => number | null): Behaviour {
  let at = target as Vec3;
  function* find(): Steps {
    at = yield* placeOf(motion, target);
  }
  return {
    lookAround: typeof target === "string" ? find : undefined,
    wanted() {
      const share = pace(metresTo(motion, at));
      return share === null ? null : scaled(direction(motion.actor.at, at) ?? motion.actor.facing, share);
    },
  };
}

export function seek(motion: Motion, target: Vec3 | string): Behaviour {
  return towards(motion, target, () => 1);
}

export function flee(motion: Motion, target: Vec3 | string, safe = Infinity): Behaviour {
  return towards(motion, target, (metres) => metres < safe ? -1 : null);
}

export function arrive(motion: Motion, target: Vec3 | string): Behaviour {
  const stop = typeof target === "string" ? BESIDE : THERE;
  return towards(
    motion,
    target,
    (metres) => metres > stop ? Math.min(1, (metres - stop + THERE) / SLOWING_DISTANCE) : null,
  );
}

export function match(motion: Motion, target: string): Behaviour {
  let last = STILL;
  return {
    *lookAround() {
      const seen = (yield* motion.locate(target))?.seen ?? motion.fail("target gone");
      const velocity = seen ? motion.world.get(Body, target)?.velocity as Vec2 | undefined : undefined;
      if (velocity) last = scaled(velocity, 1 / (speedOf(motion) || 1));
    },
    wanted: () => last,
  };
}

export function points(motion: Motion, list: readonly Vec3[], loop: boolean): Behaviour {
  let next = 0;
  return {
    wanted() {
      if (next < list.length && metresTo(motion, list[next]) < THERE) next = loop ? (next + 1) % list.length : next + 1;
      return next < list.length ? direction(motion.actor.at, list[next]) ?? STILL : null;
    },
  };
}
