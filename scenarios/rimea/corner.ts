import type { Vec3 } from "incarna";
import { Floor } from "incarna/concepts";
import { addWalls, HALF_WALL } from "./building.ts";
import { addWalkers, placesIn, rounded, type Trial, untilEmpty } from "./trial.ts";

const PEOPLE = 20;
/** The corridor runs east along z = 0 to 2, and then south along x = 10 to 12. */
const INNER_X = 10, INNER_Z = 2, OUTER = 12;
const RADIUS = 0.2, ROUNDING = 0.001;
const TICKS_BETWEEN_ROWS = 5;

/** Test 6: people round a corner. There is floor on the inside of the bend too, so only the walls keep them out. */
export const corner: Trial = {
  wanted: `all ${PEOPLE} get round, and no body enters a wall`,

  build(stage) {
    stage.add(Floor, { from: [-1, -1], to: [OUTER + 1, OUTER + 1] });
    const [west, north, east, south] = [-HALF_WALL, -HALF_WALL, OUTER + HALF_WALL, OUTER + HALF_WALL];
    const [x, z] = [INNER_X - HALF_WALL, INNER_Z + HALF_WALL];
    addWalls(stage, [west, north], [east, north], [east, south], [x, south], [x, z], [west, z], [west, north]);
    addWalkers(stage, placesIn(stage, PEOPLE, [0.3, 0.3], [6, 1.7]), () => [11, 11], 0.8);
  },

  async measure(stage) {
    const round = new Set<string>();
    let [least, ticks] = [Infinity, 0];
    await untilEmpty(stage, 0, (people) => {
      const recording = ticks++ % TICKS_BETWEEN_ROWS === 0;
      for (const { id, at } of people) {
        least = Math.min(least, distanceToWalls(at));
        if (at[2] > OUTER - 3) round.add(id);
        if (recording) stage.row("paths", { id, x: rounded(at[0]), z: rounded(at[2]) });
      }
    });
    const inRange = round.size === PEOPLE && least >= RADIUS - ROUNDING;
    return { round: round.size, nearestToWall: rounded(least, 3), seconds: rounded(stage.time), inRange };
  },
};

/** From a person's centre. It is 0 or less outside the corridor. */
function distanceToWalls([x, , z]: Vec3): number {
  return Math.min(x, z, OUTER - x, OUTER - z, Math.hypot(Math.max(0, x - INNER_X), Math.max(0, INNER_Z - z)));
}
