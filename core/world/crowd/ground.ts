import type { Vec3 } from "../../basics/space.ts";
import { type Block, offsetFrom, standsAt } from "../navigation/block.ts";
import { type Barred, barredBy, type Cell, NOTHING_BARRED } from "../navigation/cell.ts";
import { nearestIn, norm, type Point } from "../navigation/convex.ts";
import { findCorners } from "../navigation/corner_search.ts";
import { PERSON_RADIUS, SAME_FLOOR, TILE_SIZE, TOUCHING } from "../navigation/dimensions.ts";
import { heightOn } from "../navigation/floor.ts";
import type { NavMesh, Spot } from "../navigation/nav_mesh.ts";
import { nearestSpot, nearestSpotInRoom, placeOf } from "../navigation/nearest_spot.ts";
import { slide, walkStraight } from "../navigation/surface_walk.ts";
import { tautPath } from "../navigation/taut_path.ts";
import { type Tile, TILE_MARGIN } from "../navigation/tile.ts";

/** Someone with no room to stand is moved up to this far within the room, or failing that anywhere. In metres. */
const ROOM_REACH = 4, RESCUE_REACH = 16;

/** A point of a route that is off the floor is moved up to this far to be on it, in metres. */
const POINT_REACH = 1;

/** Longer moves are made in parts, each too short to get round the end of a wall. In metres. */
const MAX_STRIDE = 0.15;

/** A wide body may brush a wall by this much, so that it passes wherever its route does. In metres. */
const BRUSH = 0.02;

const NO_DOORS: ReadonlySet<string> = new Set();

/** The nearest wall on one side of a body. */
export interface WallContact {
  block: Block | null;
  /** From the wall to the body's centre: how far, and the unit direction. */
  distance: number;
  awayX: number;
  awayZ: number;
}

/** The floor as the crowd meets it. Every move stays on the mesh, so nobody can cross a wall or a closed door. */
export class Ground {
  /** What `feelWalls` found: the nearest wall, and the nearest that faces it. */
  readonly nearest: WallContact = { block: null, distance: Infinity, awayX: 0, awayZ: 0 };
  readonly opposite: WallContact = { block: null, distance: Infinity, awayX: 0, awayZ: 0 };
  readonly closedDoors: Set<string> = new Set();
  readonly isClosed: Barred = barredBy(this.closedDoors);
  readonly #mesh: NavMesh;
  readonly #blocksBySquare = new WeakMap<Tile, (readonly Block[])[]>();
  readonly #away: Point = { x: 0, z: 0 };

  constructor(mesh: NavMesh) {
    this.#mesh = mesh;
  }

  /** The spot for someone at a place, which is elsewhere if the place is taken by a solid or a closed door. */
  spotFor(at: Vec3): Spot | null {
    return nearestSpotInRoom(this.#mesh, at, ROOM_REACH, this.closedDoors) ??
      nearestSpot(this.#mesh, at, RESCUE_REACH, this.closedDoors);
  }

  /** The nearest place on the floor to a point of a route, or the point itself if there is none near. */
  onFloor(point: Vec3): Vec3 {
    const spot = nearestSpotInRoom(this.#mesh, point, POINT_REACH, NO_DOORS);
    return spot ? placeOf(spot) : point;
  }

  /** Closed doors do not count, since a walker waits for them to open. */
  isInView(from: Spot, to: Vec3): boolean {
    return walkStraight(this.#mesh, from, to, NOTHING_BARRED) !== null;
  }

  /** The corners of a way of at most `maxLength` metres, through open doors only if there is such a way. */
  detour(from: Spot, [x, y, z]: Vec3, maxLength: number): Vec3[] | null {
    const endIn = (cell: Cell): Spot | null => {
      const end = { cell, x, z };
      const isHere = nearestIn(cell.corners, x, z, end) <= TOUCHING;
      return isHere && Math.abs(heightOn(cell.surface, x, z) - y) <= SAME_FLOOR ? end : null;
    };
    for (const barred of [this.isClosed, NOTHING_BARRED]) {
      const corners = findCorners(this.#mesh, from, { x, z, endIn }, barred, maxLength);
      if (corners) return tautPath(this.#mesh, corners, barred).slice(1);
    }
    return null;
  }

  /** Moves a body as far as the walls allow. */
  move(spot: Spot, radius: number, dx: number, dz: number): void {
    const strides = Math.ceil(norm(dx, dz) / MAX_STRIDE);
    for (let i = 0; i < strides; i++) {
      if (radius - BRUSH > PERSON_RADIUS) this.#strideWide(spot, radius - BRUSH, dx / strides, dz / strides);
      else slide(this.#mesh, spot, spot.x + dx / strides, spot.z + dz / strides, this.isClosed);
    }
  }

  /** A load taken up in a tight place may overlap the walls there, but no move makes that worse. */
  #strideWide(spot: Spot, radius: number, dx: number, dz: number): void {
    const { cell, x, z } = spot;
    this.feelWalls(spot);
    const clearance = Math.min(radius, this.nearest.distance);
    slide(this.#mesh, spot, x + dx, z + dz, this.isClosed);
    for (let wall = 0; wall < 3; wall++) {
      this.feelWalls(spot);
      const { distance, awayX, awayZ } = this.nearest;
      const overlap = clearance - distance;
      if (overlap <= TOUCHING) return;
      slide(this.#mesh, spot, spot.x + awayX * overlap, spot.z + awayZ * overlap, this.isClosed);
    }
    Object.assign(spot, { cell, x, z });
  }

  feelWalls({ cell, x, z }: Spot): void {
    const blocks = this.#blocksAround(x, z), y = heightOn(cell.surface, x, z);
    this.#feel(this.nearest, blocks, x, y, z, 0, 0);
    this.#feel(this.opposite, blocks, x, y, z, this.nearest.awayX, this.nearest.awayZ);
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
    for (const block of blocks) {
      if (!standsAt(block, y) || (block.kind === "door" && !this.closedDoors.has(block.id))) continue;
      const distance = offsetFrom(block, x, z, away);
      if (distance >= wall.distance || distance === 0 || away.x * notX + away.z * notZ > TOUCHING) continue;
      wall.block = block;
      wall.distance = distance;
      wall.awayX = away.x / distance;
      wall.awayZ = away.z / distance;
    }
  }

  /** The blocks within reach of the square metre that holds a place. */
  #blocksAround(x: number, z: number): readonly Block[] {
    const tile = this.#mesh.tileAt(x, z);
    let squares = this.#blocksBySquare.get(tile);
    if (!squares) this.#blocksBySquare.set(tile, squares = new Array(TILE_SIZE * TILE_SIZE));
    const column = Math.floor(x), row = Math.floor(z);
    return squares[(row - tile.row * TILE_SIZE) * TILE_SIZE + column - tile.column * TILE_SIZE] ??= tile.blocks
      .filter((block) => offsetFrom(block, column + 0.5, row + 0.5, this.#away) <= TILE_MARGIN + Math.SQRT1_2);
  }
}
