import type { Bounds } from "./bounds.ts";
import { type Cell, type Portal, portalBetween } from "./cell.ts";
import { TILE_SIZE } from "./dimensions.ts";
import type { Tile } from "./tile.ts";

/** A place on the mesh. */
export interface Spot {
  cell: Cell;
  x: number;
  z: number;
}

/** Where the centre of a body of one radius can be: convex cells, in tiles that are made when first needed. */
export abstract class NavMesh {
  abstract tile(column: number, row: number): Tile;

  /** The bounds of all floors. */
  abstract get extent(): Bounds;

  tileAt(x: number, z: number): Tile {
    return this.tile(Math.floor(x / TILE_SIZE), Math.floor(z / TILE_SIZE));
  }

  tilesWithin(bounds: Bounds): Tile[] {
    const { minX, minZ, maxX, maxZ } = this.extent;
    const lastColumn = Math.floor(Math.min(bounds.maxX, maxX) / TILE_SIZE);
    const lastRow = Math.floor(Math.min(bounds.maxZ, maxZ) / TILE_SIZE);
    const tiles: Tile[] = [];
    for (let column = Math.floor(Math.max(bounds.minX, minX) / TILE_SIZE); column <= lastColumn; column++) {
      for (let row = Math.floor(Math.max(bounds.minZ, minZ) / TILE_SIZE); row <= lastRow; row++) {
        tiles.push(this.tile(column, row));
      }
    }
    return tiles;
  }

  /** The ways out of a cell. It is joined afresh to any neighbouring tile that has been replaced. */
  portalsOf(cell: Cell): readonly Portal[] {
    let changed = false;
    for (const seam of cell.seams) {
      const { cells } = this.tile(seam.column, seam.row);
      if (seam.joinedTo === cells) continue;
      seam.joinedTo = cells;
      seam.portals = [];
      for (const other of cells) {
        const portal = portalBetween(cell, other);
        if (portal) seam.portals.push(portal);
      }
      changed = true;
    }
    if (changed) cell.portals = cell.inner.concat(...cell.seams.map((seam) => seam.portals));
    return cell.portals;
  }
}
