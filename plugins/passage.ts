import type { Passage, Vec3 } from "incarna";

/** Beyond this difference in height, in metres, a door is on another storey. */
const SAME_STOREY = 1.5;

/** In metres: how far a place is short of a doorway (negative once past it), and how far beyond either side of it. */
export function placeAt({ at, width, through }: Passage, [x, y, z]: Vec3): { before: number; aside: number } {
  if (Math.abs(y - at[1]) > SAME_STOREY) return { before: Infinity, aside: Infinity };
  const [dx, dz] = [at[0] - x, at[2] - z];
  return {
    before: dx * through[0] + dz * through[1],
    aside: Math.max(0, Math.abs(dx * through[1] - dz * through[0]) - width / 2),
  };
}
