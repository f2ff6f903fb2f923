import type { Zone } from "../services.ts";
import { type Bounds, boundsAround, gridKey, overlap } from "./bounds.ts";
import type { Cutter } from "./cell.ts";
import { HEADROOM } from "./dimensions.ts";
import { NavMesh } from "./nav_mesh.ts";
import { type Tile, tileBounds, tileWithout } from "./tile.ts";

const SIN_22 = Math.sqrt(2 - Math.SQRT2) / 2, COS_22 = Math.sqrt(2 + Math.SQRT2) / 2;

/** The normals of a zone's sixteen sides. Square ones come first, which confines the slivers to the corners. */
const NORMALS = [[1, 0], [Math.SQRT1_2, Math.SQRT1_2], [COS_22, SIN_22], [SIN_22, COS_22]]
  .flatMap(([x, z]) => [[x, z], [-x, -z], [-z, x], [z, -x]]);

/** How much farther than its radius a zone reaches at its corners. */
export const ZONE_CORNER_REACH = 1.02;

/** A zone covers floors from this far below its centre, since a hazard may stand on a table. In metres. */
const ZONE_DEPTH = 1.2;

/** How many differently cut copies of one tile are kept, for the walkers who believe the same. */
const MAX_COPIES = 8;

const copies = new WeakMap<Tile, Map<string, Tile>>();

export function zoneCoversHeight(zone: Zone, y: number): boolean {
  return y > zone.at[1] - ZONE_DEPTH && y < zone.at[1] + HEADROOM;
}

/** A mesh as one walker believes it to be, for one query: with holes where it will not go. */
export class ZonedMesh extends NavMesh {
  readonly #base: NavMesh;
  readonly #zones: readonly { name: string; cutter: Cutter }[];
  readonly #tiles = new Map<number, Tile>();

  constructor(base: NavMesh, zones: readonly Zone[]) {
    super();
    this.#base = base;
    this.#zones = zones.map((zone) => ({ name: `${zone.at} ${zone.radius}`, cutter: cutterOf(zone) }));
  }

  override get extent(): Bounds {
    return this.#base.extent;
  }

  override tile(column: number, row: number): Tile {
    const key = gridKey(column, row);
    let tile = this.#tiles.get(key);
    if (!tile) this.#tiles.set(key, tile = this.#withoutZones(this.#base.tile(column, row)));
    return tile;
  }

  #withoutZones(whole: Tile): Tile {
    const bounds = tileBounds(whole.column, whole.row);
    const zones = this.#zones.filter(({ cutter }) => overlap(cutter.bounds, bounds));
    if (zones.length === 0) return whole;
    const known = copies.get(whole) ?? new Map<string, Tile>();
    copies.set(whole, known);
    const name = zones.map((zone) => zone.name).join(";");
    const tile = known.get(name) ?? tileWithout(whole, zones.map((zone) => zone.cutter));
    known.delete(name);
    known.set(name, tile);
    if (known.size > MAX_COPIES) known.delete(known.keys().next().value!);
    return tile;
  }
}

function cutterOf({ at: [x, y, z], radius }: Zone): Cutter {
  return {
    planes: NORMALS.map(([nx, nz]) => ({ nx, nz, limit: nx * x + nz * z + radius })),
    bounds: boundsAround(x, z, radius),
    low: y - ZONE_DEPTH,
    high: y + HEADROOM,
  };
}
