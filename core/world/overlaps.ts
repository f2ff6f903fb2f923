import type { Vec3 } from "../basics/space.ts";
import type { Box } from "../wire/layout.ts";

/** What is lower than the one is stepped over, and what is higher than the other is walked under. In metres. */
export const STEP_HEIGHT = 0.3;
const HEADROOM = 1.7;

/** Whether someone who stood at a place would be in a box, or within `margin` metres of it on the ground. */
export function overlaps({ at, size, facing }: Box, [x, y, z]: Vec3, margin: number): boolean {
  const [dx, dz] = [x - at[0], z - at[2]];
  return Math.abs(dx * facing[0] + dz * facing[1]) < size[0] / 2 + margin &&
    Math.abs(dz * facing[0] - dx * facing[1]) < size[2] / 2 + margin &&
    at[1] < y + HEADROOM && at[1] + size[1] > y + STEP_HEIGHT;
}
