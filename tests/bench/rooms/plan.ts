// The building and the people that Incarna and its peer both simulate.

/** In metres. */
export const ROOM_SIDE = 10;
export const WALL_THICKNESS = 0.2;
export const SPACING = 1;
export const SIGHT_RANGE = 15;
const DOORWAY = 1.2;

export const PEOPLE_PER_ROOM = 10;
export const FIELD_OF_VIEW_DEGREES = 120;
export const LOOKS_PER_SECOND = 5;

export interface Size {
  columns: number;
  rows: number;
}

export const THOUSAND: Size = { columns: 10, rows: 10 };
export const TEN_THOUSAND: Size = { columns: 40, rows: 25 };

type Point = [x: number, z: number];

/** A closed outline, and inner walls that leave a doorway in the middle of each side of each room. */
export function wallsOf({ columns, rows }: Size): { from: Point; to: Point }[] {
  return [
    ...lines(columns, rows).map(([x, from, to]) => ({ from: [x, from] as Point, to: [x, to] as Point })),
    ...lines(rows, columns).map(([z, from, to]) => ({ from: [from, z] as Point, to: [to, z] as Point })),
  ];
}

function lines(roomsAcross: number, roomsAlong: number): [across: number, from: number, to: number][] {
  const [length, half] = [roomsAlong * ROOM_SIDE, (ROOM_SIDE - DOORWAY) / 2];
  const walls: [number, number, number][] = [[0, 0, length], [roomsAcross * ROOM_SIDE, 0, length]];
  for (let line = 1; line < roomsAcross; line++) {
    for (let corner = 0; corner <= length; corner += ROOM_SIDE) {
      walls.push([line * ROOM_SIDE, Math.max(0, corner - half), Math.min(length, corner + half)]);
    }
  }
  return walls;
}
