import type { Vec3 } from "incarna";
import { addRoom, addWalls, HALF_WALL } from "./building.ts";
import { addWalkers, placesIn, rounded, type Trial, untilEmpty } from "./trial.ts";

const PEOPLE = 150;
/** The rooms are 10 m square, and end at these x. Their doors and the corridor between them lie along z = 5. */
const FIRST_END = 10, SECOND_END = 25, SIDE = 10, MIDDLE = 5;
/** Density is taken in the half circle of this radius before each way out, in metres. */
const APRON = 3;
/** In persons/m². */
const JAMMED = 2, FREE = 1;

/** Test 12: two rooms joined by a corridor 1 m wide, and an exit as wide from the second. */
export const roomsInSeries: Trial = {
  wanted: `over ${JAMMED} persons/m² before the corridor, and never ${FREE} before the exit`,

  build(stage) {
    const second = SECOND_END - SIDE;
    addRoom(stage, [0, 0], [FIRST_END, SIDE], [[FIRST_END, MIDDLE]]);
    addRoom(stage, [second, 0], [SECOND_END, SIDE], [[second, MIDDLE], [SECOND_END, MIDDLE]]);
    for (const z of [MIDDLE - 0.5 - HALF_WALL, MIDDLE + 0.5 + HALF_WALL]) {
      addWalls(stage, [FIRST_END + 3 * HALF_WALL, z], [second - 3 * HALF_WALL, z]);
    }
    addWalkers(stage, placesIn(stage, PEOPLE, [0.3, 0.3], [6, SIDE - 0.3]), () => [SECOND_END + 2, MIDDLE]);
  },

  async measure(stage) {
    let [firstPeak, secondPeak] = [0, 0];
    await untilEmpty(stage, 0.5, (people) => {
      const [first, second] = [FIRST_END, SECOND_END].map((end) => rounded(densityBefore(end, people)));
      [firstPeak, secondPeak] = [Math.max(firstPeak, first), Math.max(secondPeak, second)];
      stage.row("density", { time: stage.time, first, second });
    });
    return { firstPeak, secondPeak, seconds: rounded(stage.time), inRange: firstPeak > JAMMED && secondPeak < FREE };
  },
};

function densityBefore(end: number, people: readonly { at: Vec3 }[]): number {
  const waiting = people.filter(({ at: [x, , z] }) => x < end && Math.hypot(x - end, z - MIDDLE) < APRON);
  return waiting.length / (Math.PI * APRON ** 2 / 2);
}
