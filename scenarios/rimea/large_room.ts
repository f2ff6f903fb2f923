import { distance, type Vec2 } from "incarna";
import { addRoom } from "./building.ts";
import { addWalkers, placesIn, rounded, type Trial, untilEmpty } from "./trial.ts";

const PEOPLE = 1000;
const LENGTH = 30, WIDTH = 20;
/** Where each of the two rooms begins along x. */
const FOUR_DOORS = 0, TWO_DOORS = 40;
const [LEAST, MOST] = [1.6, 2.4];

/** Test 9: the same crowd leaves the same room twice, side by side: by four doors, and by the two in one wall. */
export const largeRoom: Trial = {
  wanted: `two doors take ${LEAST} to ${MOST} times as long as four`,

  build(stage) {
    const places = placesIn(stage, PEOPLE, [0.3, 0.3], [LENGTH - 0.3, WIDTH - 0.3]);
    for (const [west, sides] of [[FOUR_DOORS, [0, WIDTH]], [TWO_DOORS, [0]]] as const) {
      const doors = sides.flatMap((z) => [0.25, 0.75].map((share): Vec2 => [west + share * LENGTH, z]));
      addRoom(stage, [west, 0], [west + LENGTH, WIDTH], doors);
      addWalkers(stage, places.map(([x, z]) => [west + x, z]), (from) => {
        const [x, z] = doors.reduce((a, b) => distance(from, b) < distance(from, a) ? b : a);
        return [x, z === 0 ? -2 : WIDTH + 2];
      });
    }
  },

  async measure(stage) {
    let [fourDoorSeconds, twoDoorSeconds] = [0, 0];
    await untilEmpty(stage, 1, (people) => {
      const inside = people.filter(({ at: [, , z] }) => z > 0 && z < WIDTH);
      const fourDoors = inside.filter(({ at: [x] }) => x < TWO_DOORS).length, twoDoors = inside.length - fourDoors;
      if (fourDoors > 0) fourDoorSeconds = rounded(stage.time + 1);
      if (twoDoors > 0) twoDoorSeconds = rounded(stage.time + 1);
      stage.row("inside", { time: stage.time, fourDoors, twoDoors });
    });
    const ratio = twoDoorSeconds / fourDoorSeconds;
    return { fourDoorSeconds, twoDoorSeconds, ratio: rounded(ratio), inRange: ratio >= LEAST && ratio <= MOST };
  },
};
