import { distance, type Me, type Vec2, type Vec3 } from "incarna";
import { Human, MoveTo } from "incarna/concepts";
import { addRoom, addWalls, HALF_WALL, YARD } from "./building.ts";
import { placesIn, rounded, type Trial, untilEmpty } from "./trial.ts";

const PEOPLE = 400;
const LENGTH = 30, WIDTH = 20;
const EXITS: readonly Vec2[] = [[18, 0], [26, 0]];
/** "Some" means at least this share. */
const SOME = 0.05;

/** What people suppose a door to pass, in persons a second. */
const SUPPOSED_FLOW = 1.3;
/** The median saving for which someone gives up the exit they had chosen, in seconds, and its spread. */
const RELUCTANCE = 60, RELUCTANCE_SPREAD = 0.6;
/** Someone slower than this, in m/s, is in a queue. */
const SHUFFLING = 0.3;
const SECONDS_BETWEEN_LOOKS = [10, 30] as const;

interface Seen {
  at: Vec3;
  speed: number;
}

/** Test 11: a crowd at the west end of a room, with a nearer and a farther exit in the same wall. */
export const exitChoice: Trial = {
  wanted: `most take the nearer exit, and at least ${SOME * 100}% the farther`,

  build(stage, { sight }) {
    addRoom(stage, [0, 0], [LENGTH, WIDTH], EXITS);
    // Without this fence, the shortest way to the farther exit's yard would be through the nearer exit.
    const between = (EXITS[0][0] + EXITS[1][0]) / 2;
    addWalls(stage, [between, -YARD], [between, -HALF_WALL]);
    for (const at of placesIn(stage, PEOPLE, [0.3, 0.3], [8, WIDTH - 0.3])) {
      stage.add(Human, { at, mind: "chooser", sightRange: sight });
    }
  },

  async measure(stage) {
    const users = EXITS.map(() => new Set<string>());
    await untilEmpty(stage, 0.5, (people) => {
      for (const { id, at } of people) if (at[2] < 0) users[EXITS.indexOf(nearestExit(at))].add(id);
      stage.row("out", { time: stage.time, nearer: users[0].size, farther: users[1].size });
    });
    const [nearer, farther] = users.map(({ size }) => size);
    const inRange = nearer + farther === PEOPLE && nearer > farther && farther >= SOME * PEOPLE;
    return { nearer, farther, seconds: rounded(stage.time), inRange };
  },
};

/** Heads for the nearest exit, and while it queues, looks ahead and changes its mind if the other seems much quicker. */
export async function chooser(me: Me<unknown>): Promise<void> {
  const reluctance = me.random.logNormal(RELUCTANCE, RELUCTANCE_SPREAD);
  const walkOut = ([x, z]: Vec2): PromiseLike<unknown> => me.do(MoveTo, { target: [x, z - 2], within: 0.5 });
  const first = nearestExit(me.at), other = EXITS.find((exit) => exit !== first)!;

  const leaving = me.goal("leave by the nearest exit", async () => await walkOut(first));
  const watching = me.goal("watch the queue", async () => {
    while (true) {
      await me.wait(me.random.uniform(...SECONDS_BETWEEN_LOOKS));
      if (Math.hypot(...me.body.velocity!) > SHUFFLING) continue;
      const seen = await peopleInView(me);
      if (secondsToLeave(me, first, seen) - secondsToLeave(me, other, seen) > reluctance) return;
    }
  });
  if (await Promise.race([leaving.then(() => false), watching.then(() => true)])) {
    leaving.drop();
    await me.goal("leave by the other exit", async () => await walkOut(other));
  }
  await me.leave();
}

async function peopleInView(me: Me<unknown>): Promise<Seen[]> {
  const began = me.time, glance = me.attend(Human, { fields: ["at", "velocity"], rate: "once" });
  await glance.next({ timeout: 1 });
  glance.drop();
  // Those remembered from an earlier look will have moved on.
  const inView = me.known(Human).filter(({ sensed }) => sensed.time >= began && sensed.by === "sight");
  return inView.map(({ at, velocity }) => ({ at: at!, speed: Math.hypot(...velocity!) }));
}

/** The walk, or the wait for those seen to be ahead in that exit's queue, whichever is longer. */
function secondsToLeave(me: Me<unknown>, exit: Vec2, seen: readonly Seen[]): number {
  const metres = distance(me.at, exit);
  const ahead = seen.filter(({ at, speed }) =>
    speed <= SHUFFLING && nearestExit(at) === exit && distance(at, exit) < metres
  );
  return Math.max(metres / me.body.speed, ahead.length / SUPPOSED_FLOW);
}

function nearestExit(at: Vec3): Vec2 {
  return EXITS.reduce((a, b) => distance(at, b) < distance(at, a) ? b : a);
}
