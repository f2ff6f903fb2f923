import { type Block, blockBounds, keepOutOf } from "./block.ts";
import { type Bounds, grow, overlap } from "./bounds.ts";
import { type Cell, cut, type Cutter, type Piece, pieceOf, portalBetween, reversed, type Seam } from "./cell.ts";
import { intersect, middleOf, sidesOf } from "./convex.ts";
import { TILE_SIZE, TOUCHING } from "./dimensions.ts";
import { type Floor, heightOn } from "./floor.ts";
import { isLevel, levelFloor } from "./level_floor.ts";
import type { Scenery } from "./scenery.ts";
import { voxelFloor } from "./voxel_floor.ts";

/** A tile knows the blocks up to this far beyond its border, so that a walker in it can feel them. In metres. */
export const TILE_MARGIN = 1;

/** One square of the mesh, through all storeys, for bodies of one radius. */
export interface Tile {
  column: number;
  row: number;
  cells: readonly Cell[];
  floor: Floor;
  /** Solids, doors and rims in and around it. */
  blocks: readonly Block[];
}

export function tileBounds(column: number, row: number): Bounds {
  const minX = column * TILE_SIZE, minZ = row * TILE_SIZE;
  return { minX, minZ, maxX: minX + TILE_SIZE, maxZ: minZ + TILE_SIZE };
}

/** The area whose scenery shapes a tile. */
export function surroundings(column: number, row: number, radius: number): Bounds {
  return grow(tileBounds(column, row), Math.max(TILE_MARGIN, 2 * radius));
}

export function buildTile(column: number, row: number, scenery: Scenery, radius: number, cellSize: number): Tile {
  const bounds = tileBounds(column, row), around = surroundings(column, row, radius);
  const floor = isLevel(scenery) ? levelFloor(scenery.slabs, around) : voxelFloor(scenery, around, cellSize);
  const blocks = [...floor.rims, ...scenery.blocks];
  const sides = sidesOf(bounds);
  let pieces = floor.patches.flatMap(({ corners, surface }) => {
    const part = intersect(corners, sides);
    return part ? [pieceOf(part, surface, [])] : [];
  });
  // Large obstacles go first: their cuts confine those of the small ones.
  const obstacles = blocks.filter((block) => block.kind !== "door").sort((a, b) => extentOf(b) - extentOf(a));
  for (const obstacle of obstacles) {
    const cutter = cutterOf(obstacle, radius);
    if (overlap(cutter.bounds, bounds)) pieces = cut(pieces, cutter);
  }
  // The rims are gone now, so each piece is either all floor or all void.
  pieces = pieces.filter(({ corners, surface }) => {
    const { x, z } = middleOf(corners);
    return floor.holds(x, heightOn(surface, x, z), z);
  });
  for (const door of blocks) if (door.kind === "door") pieces = cut(pieces, cutterOf(door, radius), door.id);
  return { column, row, cells: join(pieces, column, row), floor, blocks };
}

/** A copy of a tile without what lies within the cutters. */
export function tileWithout(tile: Tile, cutters: readonly Cutter[]): Tile {
  const pieces = cutters.reduce((rest: readonly Piece[], cutter) => cut(rest, cutter), tile.cells);
  return { ...tile, cells: join(pieces, tile.column, tile.row) };
}

function extentOf(block: Block): number {
  return Math.max(block.halfLength, block.halfWidth);
}

function cutterOf(block: Block, radius: number): Cutter {
  const bounds = grow(blockBounds(block), radius * Math.SQRT2);
  return { planes: keepOutOf(block, radius), bounds, low: block.low, high: block.high };
}

function join(pieces: readonly Piece[], column: number, row: number): Cell[] {
  const cells = pieces.map(({ corners, surface, bounds, doors }): Cell => {
    const inner: Cell["inner"] = [];
    return { corners, surface, bounds, doors, inner, portals: inner, seams: seamsOf(bounds, column, row), flood: 0 };
  }).sort((a, b) => a.bounds.minX - b.bounds.minX);
  for (let i = 0; i < cells.length; i++) {
    const cell = cells[i];
    for (let j = i + 1; j < cells.length && cells[j].bounds.minX <= cell.bounds.maxX + TOUCHING; j++) {
      const portal = portalBetween(cell, cells[j]);
      if (!portal) continue;
      cell.inner.push(portal);
      cells[j].inner.push(reversed(portal, cell));
    }
  }
  return cells;
}

function seamsOf(cell: Bounds, column: number, row: number): Seam[] {
  const tile = tileBounds(column, row);
  const seams: Seam[] = [];
  if (cell.minX <= tile.minX + TOUCHING) seams.push({ column: column - 1, row, joinedTo: null, portals: [] });
  if (cell.maxX >= tile.maxX - TOUCHING) seams.push({ column: column + 1, row, joinedTo: null, portals: [] });
  if (cell.minZ <= tile.minZ + TOUCHING) seams.push({ column, row: row - 1, joinedTo: null, portals: [] });
  if (cell.maxZ >= tile.maxZ - TOUCHING) seams.push({ column, row: row + 1, joinedTo: null, portals: [] });
  return seams;
}
