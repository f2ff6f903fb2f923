import { type Block, entryInto, offsetFrom, standsAt } from "./block.ts";
import { boundsOf, isNear } from "./bounds.ts";
import { norm, type Point } from "./convex.ts";
import { TOUCHING } from "./dimensions.ts";
import type { NavMesh } from "./nav_mesh.ts";
import { tileBounds } from "./tile.ts";

/** Something this close to a wall's face is on that side of it, not inside. In metres. */
const SKIN = 0.005;

/**
 * Whether a wall or a shut door parts someone whose feet are at height `y` from a target.
 * A target that is buried in a wall can be reached from both of its sides.
 */
export function wallBetween(
  mesh: NavMesh,
  from: Point,
  y: number,
  target: Point,
  shutDoors: ReadonlySet<string>,
): boolean {
  const length = norm(target.x - from.x, target.z - from.z);
  if (length <= SKIN) return false;
  const pointAt = (share: number): Point => ({
    x: from.x + (target.x - from.x) * share,
    z: from.z + (target.z - from.z) * share,
  });
  const reach = 1 - SKIN / length, end = pointAt(reach);
  const isWall = (block: Block): boolean =>
    standsAt(block, y) && (block.kind === "wall" || (block.kind === "door" && shutDoors.has(block.id)));
  const buried = isBuried(target, mesh.tileAt(target.x, target.z).blocks.filter(isWall));
  const rimsCrossed: number[] = [];
  for (const tile of mesh.tilesWithin(boundsOf([from.x, from.z, end.x, end.z]))) {
    for (const block of tile.blocks) {
      if (block.kind === "rim" ? !standsAt(block, y) : !isWall(block)) continue;
      const share = entryInto(block, from, end);
      if (share === null) continue;
      if (block.kind !== "rim") {
        if (!buried || !touches(block, target, SKIN)) return true;
        continue;
      }
      const { x, z } = pointAt(share * reach);
      if (isNear(tileBounds(tile.column, tile.row), x, z, TOUCHING)) rimsCrossed.push(share * length);
    }
  }
  // In a floor plan or a mesh, a wall is a gap in the floor: a line that leaves the floor and finds it again.
  return Math.max(...rimsCrossed) - Math.min(...rimsCrossed) > SKIN;
}

function isBuried({ x, z }: Point, walls: readonly Block[]): boolean {
  return [[SKIN, 0], [-SKIN, 0], [0, SKIN], [0, -SKIN]]
    .every(([dx, dz]) => walls.some((wall) => touches(wall, { x: x + dx, z: z + dz }, TOUCHING)));
}

function touches(block: Block, { x, z }: Point, reach: number): boolean {
  return offsetFrom(block, x, z, { x: 0, z: 0 }) <= reach;
}
