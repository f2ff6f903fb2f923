// Five bays of six beds and a nurses' station, on both sides of a corridor that ends at the door of the refuge.
//
//   | bay-a | bay-c | bay-e   |
//   |------- corridor --------  refuge
//   | bay-b | bay-d | station |
import type { Random, Stage, Vec2 } from "incarna";
import { Door, Floor, Region, Wall } from "incarna/concepts";

const ROOM_SIDE = 8;
const CORRIDOR_WIDTH = 3;
const WARD_LENGTH = 3 * ROOM_SIDE;
const LENGTH = WARD_LENGTH + 18;
const BREADTH = 2 * ROOM_SIDE + CORRIDOR_WIDTH;
const MIDDLE = BREADTH / 2;

export interface Room {
  id: string;
  door: string;
  /** The place so many metres in from its door, and so many to the side of its aisle. */
  place(inward: number, aside?: number): Vec2;
}

function room(id: string, column: number, side: -1 | 1): Room {
  const [x, z] = [(column + 0.5) * ROOM_SIDE, MIDDLE + side * CORRIDOR_WIDTH / 2];
  return { id, door: `${id}-door`, place: (inward, aside = 0) => [x + aside, z + side * inward] };
}

export const BAYS = ["a", "b", "c", "d", "e"].map((letter, n) => room(`bay-${letter}`, n >> 1, n % 2 ? 1 : -1));
export const STATION = room("station", 2, 1);
/** How far in from a bay's door each pair of beds stands. */
export const ROWS = [2, 4.3, 6.6];
const PARKING = [16.5, 13, 9.5, 6].flatMap((depth) =>
  [8.4, 6.4, 4.4, 2.4].flatMap((aside) => [-aside, aside].map((z): Vec2 => [WARD_LENGTH + depth, MIDDLE + z]))
);

/** Where each bed stands, and the place in the refuge that the fire plan keeps for it. */
export const BEDS = BAYS.flatMap((bay) =>
  ROWS.flatMap((inward) => [-1, 1].map((side) => ({ at: bay.place(inward, side * 2.8), facing: [-side, 0] as Vec2 })))
).map((bed, index) => ({ ...bed, id: `bed-${index + 1}`, parking: PARKING[index] }));

/** Somewhere in the refuge that is out of the way of the beds. */
export function waitingPlace(random: Random): Vec2 {
  return [WARD_LENGTH + random.uniform(1, 3), MIDDLE + random.pick([-1, 1]) * random.uniform(4, 8.5)];
}

export function buildWard(stage: Stage, doorWidth: number): void {
  stage.add(Floor, { from: [0, 0], to: [WARD_LENGTH, BREADTH], colour: "#d5dfe0" });
  stage.add(Floor, { from: [WARD_LENGTH, 0], to: [LENGTH, BREADTH], colour: "#cfe3c8" });
  for (const z of [0, BREADTH]) stage.add(Wall, { from: [0, z], to: [LENGTH, z] });
  for (const x of [0, WARD_LENGTH, LENGTH]) stage.add(Wall, { from: [x, 0], to: [x, BREADTH] });
  stage.add(Region, { id: "corridor", from: [0, ROOM_SIDE], to: [WARD_LENGTH, BREADTH - ROOM_SIDE] });
  stage.add(Region, { id: "refuge", from: [WARD_LENGTH, 0], to: [LENGTH, BREADTH] });
  stage.add(Door, { id: "refuge-door", at: [WARD_LENGTH, MIDDLE], width: 2.4 });

  for (const { id, door, place } of [...BAYS, STATION]) {
    const [left, right] = [-ROOM_SIDE / 2, ROOM_SIDE / 2];
    stage.add(Region, { id, from: place(0, left), to: place(ROOM_SIDE, right) });
    stage.add(Wall, { from: place(0, left), to: place(0, right) });
    if (place(0, left)[0] > 0) stage.add(Wall, { from: place(0, left), to: place(ROOM_SIDE, left) });
    stage.add(Door, { id: door, at: place(0), width: doorWidth, open: true });
  }
}
