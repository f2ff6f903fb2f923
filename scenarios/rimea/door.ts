import type { Stage, Vec3 } from "incarna";
import { addRoom, addWalls } from "./building.ts";
import { addWalkers, placesIn, rounded, type Trial, untilEmpty } from "./trial.ts";

const PEOPLE = 100;
/** Two rooms of 10 m square share the wall at this x, and its door. */
const PARTITION = 10;
/** The first and the last so many through the door are left out of the flow. */
const UNSTEADY = 10;
const [LEAST, MOST] = [1.2, 1.9];
const BODY_WIDTH = 0.4;

export const door: Trial = {
  wanted: `${LEAST} to ${MOST} persons a second through 1 m`,
  build: (stage) => build(stage, PEOPLE, 0),

  async measure(stage) {
    const { crossings, ...overlap } = await watchDoor(stage);
    const steady = crossings.slice(UNSTEADY, -UNSTEADY), flow = (steady.length - 1) / (steady.at(-1)! - steady[0]);
    return { flow: rounded(flow), ...overlap, inRange: crossings.length === PEOPLE && flow >= LEAST && flow <= MOST };
  },
};

export const counterflow: Trial = {
  wanted: `${PEOPLE / 2} against ${PEOPLE / 2} all get through 1 m`,
  build: (stage) => build(stage, PEOPLE / 2, PEOPLE / 2),

  async measure(stage) {
    const { crossings, ...overlap } = await watchDoor(stage);
    const through = crossings.length;
    return { through, seconds: rounded(crossings.at(-1) ?? 0), ...overlap, inRange: through === PEOPLE };
  },
};

function build(stage: Stage, eastward: number, westward: number): void {
  addRoom(stage, [0, 0], [20, 10], [[PARTITION, 5]]);
  addWalls(stage, [PARTITION, 0], [PARTITION, 10]);
  addWalkers(stage, placesIn(stage, eastward, [2, 1], [9, 9]), () => [19, 5], 1);
  addWalkers(stage, placesIn(stage, westward, [11, 1], [18, 9]), () => [1, 5], 1);
}

/** When each person first got through, and the deepest overlap of two bodies in metres: ever, and on average. */
async function watchDoor(stage: Stage): Promise<{ crossings: number[]; deepestOverlap: number; usualOverlap: number }> {
  const startedWest = new Map<string, boolean>(), crossed = new Map<string, number>();
  const overlaps: number[] = [];
  await untilEmpty(stage, 0, (people) => {
    overlaps.push(deepestOverlap(people.map(({ at }) => at)));
    for (const { id, at: [x] } of people) {
      if (!startedWest.has(id)) startedWest.set(id, x < PARTITION);
      if (startedWest.get(id) === x < PARTITION || crossed.has(id)) continue;
      crossed.set(id, stage.time);
      stage.row("crossings", { time: stage.time, through: crossed.size });
    }
  });
  return {
    crossings: [...crossed.values()],
    deepestOverlap: rounded(overlaps.reduce((a, b) => Math.max(a, b)), 3),
    usualOverlap: rounded(overlaps.reduce((a, b) => a + b) / overlaps.length, 3),
  };
}

function deepestOverlap(places: readonly Vec3[]): number {
  let least = BODY_WIDTH ** 2;
  for (let i = 0; i < places.length; i++) {
    for (let j = 0; j < i; j++) {
      least = Math.min(least, (places[i][0] - places[j][0]) ** 2 + (places[i][2] - places[j][2]) ** 2);
    }
  }
  return Math.max(0, BODY_WIDTH - Math.sqrt(least));
}
