import { type Bounds, gridKey } from "./bounds.ts";
import { NavMesh } from "./nav_mesh.ts";
import { sameScenery, type Scenery, type SceneryIndex } from "./scenery.ts";
import { buildTile, surroundings, type Tile } from "./tile.ts";

/** Beyond this many tiles, about 4 km², the oldest is forgotten and built again when next needed. */
const MAX_TILES = 65_536;

interface Built {
  tile: Tile;
  scenery: Scenery;
  /** The layout that the tile was last found to match. */
  version: number;
}

/** The mesh of the building as it is. After a change, a tile is rebuilt only if its own scenery differs. */
export class BuildingMesh extends NavMesh {
  /** How many tiles have been built so far. */
  builds = 0;
  readonly #tiles = new Map<number, Built>();
  readonly #radius: number;
  #cellSize: number;
  #index: SceneryIndex;
  #version = 0;

  constructor(index: SceneryIndex, radius: number, cellSize: number) {
    super();
    this.#index = index;
    this.#radius = radius;
    this.#cellSize = cellSize;
  }

  override get extent(): Bounds {
    return this.#index.extent;
  }

  follow(index: SceneryIndex): void {
    this.#index = index;
    this.#version++;
  }

  resample(cellSize: number): void {
    if (cellSize !== this.#cellSize) this.#tiles.clear();
    this.#cellSize = cellSize;
  }

  override tile(column: number, row: number): Tile {
    const key = gridKey(column, row);
    const built = this.#tiles.get(key);
    if (built?.version === this.#version) return built.tile;
    const scenery = this.#index.within(surroundings(column, row, this.#radius));
    if (built && sameScenery(built.scenery, scenery)) {
      built.version = this.#version;
      return built.tile;
    }
    const tile = buildTile(column, row, scenery, this.#radius, this.#cellSize);
    this.builds++;
    if (!built && this.#tiles.size >= MAX_TILES) this.#tiles.delete(this.#tiles.keys().next().value!);
    this.#tiles.set(key, { tile, scenery, version: this.#version });
    return tile;
  }
}
