import { direction, distance, type Execution, extent, gap, type Route, type Steps, type Vec3 } from "incarna";
import { Door, MoveTo, OpenDoor, TakePosture, Thing } from "incarna/concepts";

type Walk = Execution<typeof MoveTo>;

const NEAR_A_PLACE = 0.2;
const NEAR_AN_ENTITY = 0.5;
/** A closed door is tried from this near, in metres between it and the walker's edge. */
const DOOR_REACH = 0.7;
const SECONDS_BETWEEN_GLANCES = 0.5;
/** A target that has moved this far, in metres, is worth a new route. */
const TARGET_DRIFT = 0.4;
/** New routes that bring the walker no nearer, such as round a target that keeps dodging, end in this many seconds. */
const PATIENCE_SECONDS = 120;

/** Walks a route at a time, and plans a new one whenever the last has been overtaken by events. */
export function* moveTo(walk: Walk): Steps {
  const { actor, args: { target }, world } = walk;
  if (actor.posture !== "standing" && !(yield* walk.do(TakePosture, { posture: "standing" })).ok) {
    walk.fail("cannot walk");
  }
  if ((walk.args.speed ?? actor.speed) === 0) walk.fail("cannot walk");

  /** Doors that would not open for a reason other than a lock, which the body knows of by itself. */
  const shut: string[] = [];
  const within = arrivalDistance(walk);
  let best = { length: Infinity, at: actor.at, time: world.time };

  while (true) {
    const goal = typeof target === "string" ? (yield* walk.locate(target))?.at ?? walk.fail("target gone") : target;
    const route = yield* walk.route(goal, { within, shut });
    if (!route.ok) return walk.fail(route.reason);
    if (route.length < best.length - 1 || distance(actor.at, best.at) > 5) {
      best = { length: route.length, at: actor.at, time: world.time };
    } else if (world.time - best.time > PATIENCE_SECONDS) walk.fail("stuck");

    const event = yield* follow(walk, route, goal, within);
    if (event === "arrived" && (yield* isThere(walk, goal))) return;
    if (typeof event !== "object") continue;
    const opened = yield* open(walk, event.door, event.at);
    if (!opened.ok && opened.reason !== "locked" && opened.reason !== "target gone") shut.push(event.door);
  }
}

function arrivalDistance({ args: { target, within }, actor, world }: Walk): number {
  if (typeof target !== "string") return within ?? NEAR_A_PLACE;
  return (within ?? NEAR_AN_ENTITY) + actor.radius + extent({ at: null, ...world.get(Thing, target) });
}

/** Walks until something calls for a decision: arrival, a closed door, a stale route or a target that has moved. */
function* follow(
  walk: Walk,
  route: Route,
  goal: Vec3,
  within: number,
): Steps<"arrived" | "stale" | { door: string; at: Vec3 }> {
  const { actor, args: { target, speed }, world } = walk;
  const slack = Math.max(0.05, within - distance(route.points.at(-1)!, goal));
  walk.follow(route.points, { speed: speed ?? actor.speed, within: slack });
  const ahead = [...route.doors];
  while (true) {
    const door = world.get(Door, ahead[0] ?? null);
    const near = door && gap(actor, door) < DOOR_REACH + door.width / 2 - 0.5;
    if (near && !door.open) return { door: door.id, at: door.at };
    if (door?.open && gap(actor, door) < 0.1) ahead.shift();
    yield;
    if (walk.progress === "stuck") {
      walk.fail(actor.posture === "standing" && actor.heldBy === null ? "stuck" : "cannot walk");
    }
    if (walk.progress === "arrived") return "arrived";
    if (walk.progress === "lost") return "stale";
    if (typeof target === "string" && world.every(SECONDS_BETWEEN_GLANCES)) {
      const located = yield* walk.locate(target);
      if (!located || distance(located.at, goal) > TARGET_DRIFT) return "stale";
    }
  }
}

/** At the end of a route, whether the target is still where the route led. */
function* isThere(walk: Walk, goal: Vec3): Steps<boolean> {
  const { target } = walk.args;
  if (typeof target !== "string") return true;
  const located = yield* walk.locate(target);
  if (located && distance(located.at, goal) > TARGET_DRIFT) return false;
  const entity = walk.world.get(Thing, target) as { at?: Vec3 } | undefined;
  return entity?.at && distance(entity.at, goal) <= TARGET_DRIFT * 2 ? true : walk.fail("target gone");
}

function* open(walk: Walk, door: string, at: Vec3): Steps<{ ok: boolean; reason: string | null }> {
  walk.halt();
  walk.face(direction(walk.actor.at, at));
  const outcome = yield* walk.do(OpenDoor, { door });
  walk.face(null);
  return outcome;
}
