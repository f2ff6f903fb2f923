import { type Block, entryInto, offsetFrom, standsAt } from "../navigation/block.ts";
import { boundsOf, gridKey } from "../navigation/bounds.ts";
import { norm, type Point } from "../navigation/convex.ts";
import { TILE_SIZE, TOUCHING } from "../navigation/dimensions.ts";
import type { NavMesh } from "../navigation/nav_mesh.ts";
import { type Tile, TILE_MARGIN } from "../navigation/tile.ts";
import type { Walker } from "./walker.ts";

const NO_BLOCKS: readonly Block[] = [];

/** The nearest wall on one side of a body. */
export interface WallContact {
  block: Block | null;
  /** From the wall to the body's centre: how far, and the unit direction. */
  distance: number;
  awayX: number;
  awayZ: number;
}

/** The solids, closed doors and edges of the floor that walkers feel. */
export class Walls {
  /** What `feel` found: the nearest wall. `feelOpposite` then finds the nearest that faces it. */
  readonly nearest: WallContact = { block: null, distance: Infinity, awayX: 0, awayZ: 0 };
  readonly opposite: WallContact = { block: null, distance: Infinity, awayX: 0, awayZ: 0 };
  readonly #mesh: NavMesh;
  readonly #closedDoors: ReadonlySet<string>;
  readonly #blocksBySquare = new WeakMap<Tile, (readonly Block[])[]>();
  readonly #away: Point = { x: 0, z: 0 };
  readonly #from: Point = { x: 0, z: 0 };
  readonly #to: Point = { x: 0, z: 0 };

  constructor(mesh: NavMesh, closedDoors: ReadonlySet<string>) {
    this.#mesh = mesh;
    this.#closedDoors = closedDoors;
  }

  /** From where a walker is, or from a place that it is trying out. */
  feel(walker: Walker, x: number, y: number, z: number): void {
    this.#feel(this.nearest, this.#blocksAround(walker, x, z), x, y, z, 0, 0);
  }

  feelOpposite({ blocks, x, y, z }: Walker): void {
    this.#feel(this.opposite, blocks, x, y, z, this.nearest.awayX, this.nearest.awayZ);
  }

  /** Whether a block stands between a walker and a place. */
  isBehind(block: Block, walker: Walker, x: number, z: number): boolean {
    const from = this.#from, to = this.#to;
    from.x = walker.x;
    from.z = walker.z;
    to.x = x;
    to.z = z;
    return entryInto(block, from, to) !== null;
  }

  /** Whether any does. */
  isParted(walker: Walker, x: number, z: number): boolean {
    const blocks = norm(x - walker.x, z - walker.z) <= TILE_MARGIN
      ? this.#blocksAround(walker, walker.x, walker.z)
      : this.#mesh.tilesWithin(boundsOf([walker.x, walker.z, x, z])).flatMap((tile) => tile.blocks);
    for (let i = 0; i < blocks.length; i++) {
      if (this.#isInWay(blocks[i], walker.y) && this.isBehind(blocks[i], walker, x, z)) return true;
    }
    return false;
  }

  #isInWay(block: Block, y: number): boolean {
    return standsAt(block, y) && (block.kind !== "door" || this.#closedDoors.has(block.id));
  }

  /** Finds the nearest block that does not push the same way as (`notX`, `notZ`). */
  #feel(
    wall: WallContact,
    blocks: readonly Block[],
    x: number,
    y: number,
    z: number,
    notX: number,
    notZ: number,
  ): void {
    const away = this.#away;
    wall.block = null;
    wall.distance = Infinity;
    wall.awayX = wall.awayZ = 0;
    for (let i = 0; i < blocks.length; i++) {
      const block = blocks[i];
      if (!this.#isInWay(block, y)) continue;
      const distance = offsetFrom(block, x, z, away);
      if (distance >= wall.distance || distance === 0 || away.x * notX + away.z * notZ > TOUCHING) continue;
      wall.block = block;
      wall.distance = distance;
      wall.awayX = away.x / distance;
      wall.awayZ = away.z / distance;
    }
  }

  /** The blocks within reach of the square metre that holds a place. A walker keeps those of its last square. */
  #blocksAround(walker: Walker, x: number, z: number): readonly Block[] {
    const column = Math.floor(x), row = Math.floor(z), square = gridKey(column, row);
    if (walker.square === square) return walker.blocks;
    walker.square = square;
    const tile = this.#mesh.tileAt(x, z);
    let squares = this.#blocksBySquare.get(tile);
    if (!squares) this.#blocksBySquare.set(tile, squares = new Array(TILE_SIZE * TILE_SIZE));
    const index = (row - tile.row * TILE_SIZE) * TILE_SIZE + column - tile.column * TILE_SIZE;
    return walker.blocks = squares[index] ??= this.#survey(tile, column + 0.5, row + 0.5, squares);
  }

  /** Squares with the same blocks share one list, which saves memory and keeps it in the cache. */
  #survey(tile: Tile, x: number, z: number, known: readonly (readonly Block[])[]): readonly Block[] {
    const blocks = tile.blocks.filter((block) => offsetFrom(block, x, z, this.#away) <= TILE_MARGIN + Math.SQRT1_2);
    if (blocks.length === 0) return NO_BLOCKS;
    return known.find((list) => list?.length === blocks.length && list.every((block, i) => block === blocks[i])) ??
      blocks.slice();
  }
}
