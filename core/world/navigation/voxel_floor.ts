import {
  addHeightfieldSpan,
  buildCompactHeightfield,
  BuildContext,
  type BuildContextState,
  buildContours,
  buildPolyMesh,
  buildPolyMeshDetail,
  buildRegionsMonotone,
  ContourBuildFlags,
  createHeightfield,
  filterLowHangingWalkableObstacles,
  filterWalkableLowHeightSpans,
  type Heightfield,
  NULL_AREA,
  type PolyMeshDetail,
  rasterizeTriangles,
  WALKABLE_AREA,
} from "navcat";
import type { Vec3 } from "../../ontology/space.ts";
import type { Slab } from "../../wire/layout.ts";
import type { Bounds } from "./bounds.ts";
import { norm, side } from "./convex.ts";
import { HEADROOM, STEP_HEIGHT } from "./dimensions.ts";
import type { Floor, Patch } from "./floor.ts";
import { patchRims } from "./patch_rims.ts";
import type { Scenery } from "./scenery.ts";
import { CRACK, isOnSlab, slabRims } from "./slab_outline.ts";

/** The steepest floor, as rise over run: 50 degrees. */
const MAX_SLOPE = 1.19;
/** In metres. Taller tiles get coarser voxels, since navcat counts no more than `MAX_VOXELS_HIGH`. */
const VOXEL_HEIGHT = 0.025;
const MAX_VOXELS_HIGH = 8000;
/** How far an outline may stray from its voxels, in cells. Just over one, so that diagonals come out straight. */
const OUTLINE_ERROR = 1.1;
/** Heights are sampled this often, and followed to within the error, which smooths stairs to ramps. In metres. */
const HEIGHT_SAMPLING = 0.4;
const HEIGHT_ERROR = 0.1;
const MAX_POLYGON_CORNERS = 6;

/** The floor within `bounds` where it has meshes or steps, found by navcat in voxels `cellSize` metres wide. */
export function voxelFloor(scenery: Scenery, bounds: Bounds, cellSize: number): Floor {
  const context = BuildContext.create();
  const field = emptyField(scenery, bounds, cellSize);
  const climb = Math.round(STEP_HEIGHT / field.cellHeight), headroom = Math.round(HEADROOM / field.cellHeight);
  addTriangles(context, field, scenery.triangles);
  addSlabs(field, scenery.slabs, bounds);
  filterLowHangingWalkableObstacles(field, climb);
  filterWalkableLowHeightSpans(field, headroom);
  // There is no erosion here: the rims are grown afterwards, by the exact radius, like any other obstacle.
  const compact = buildCompactHeightfield(context, headroom, climb, field);
  buildRegionsMonotone(context, compact, 0, 0, 0);
  const contours = buildContours(context, compact, OUTLINE_ERROR, 0, ContourBuildFlags.CONTOUR_TESS_WALL_EDGES);
  const polygons = buildPolyMesh(context, contours, MAX_POLYGON_CORNERS);
  const detail = buildPolyMeshDetail(context, polygons, compact, HEIGHT_SAMPLING, HEIGHT_ERROR);
  const patches = toPatches(detail, trueHeight(scenery, field.cellHeight));
  return { patches, rims: patchRims(patches), holds: () => true };
}

function emptyField({ slabs, triangles }: Scenery, bounds: Bounds, cellSize: number): Heightfield {
  const heights = [...slabs.map((slab) => slab.y), ...triangles.filter((_, i) => i % 3 === 1)];
  const bottom = heights.reduce((a, b) => Math.min(a, b)) - VOXEL_HEIGHT * 2.5;
  const top = heights.reduce((a, b) => Math.max(a, b)) + HEADROOM;
  // All tiles share one grid, so that neighbours agree about the floor along their border.
  const column = Math.floor(bounds.minX / cellSize), row = Math.floor(bounds.minZ / cellSize);
  const width = Math.ceil(bounds.maxX / cellSize) - column, depth = Math.ceil(bounds.maxZ / cellSize) - row;
  return createHeightfield(
    width,
    depth,
    [column * cellSize, bottom, row * cellSize, (column + width) * cellSize, top, (row + depth) * cellSize],
    cellSize,
    Math.max(VOXEL_HEIGHT, (top - bottom) / MAX_VOXELS_HIGH),
  );
}

function addTriangles(context: BuildContextState, field: Heightfield, triangles: number[]): void {
  const areas: number[] = [];
  for (let i = 0; i < triangles.length; i += 9) {
    const [a, b, c] = [0, 3, 6].map((corner) => vertexAt(triangles, i + corner));
    const { slopeX, slopeZ } = slopeOf(a, b, c);
    areas.push(norm(slopeX, slopeZ) <= MAX_SLOPE ? WALKABLE_AREA : NULL_AREA);
  }
  const indices = Array.from({ length: triangles.length / 3 }, (_, i) => i);
  rasterizeTriangles(context, field, triangles, indices, areas, 2);
}

/** Leaves out every cell that a rim runs through, or a wall thinner than a cell would vanish. */
function addSlabs(field: Heightfield, slabs: readonly Slab[], bounds: Bounds): void {
  const { cellSize, width, height: depth, bounds: [minX, bottom, minZ] } = field;
  const rims = slabRims(slabs, bounds);
  for (const slab of slabs) {
    const broken = new Set<number>();
    for (const { block: { x, z, ux, uz, halfLength } } of rims.filter((rim) => rim.y === slab.y)) {
      for (let run = CRACK - halfLength; run < halfLength; run += cellSize / 4) {
        const column = Math.floor((x + ux * run + uz * CRACK - minX) / cellSize);
        const row = Math.floor((z + uz * run - ux * CRACK - minZ) / cellSize);
        if (column >= 0 && column < width) broken.add(row * width + column);
      }
    }
    const level = Math.floor((slab.y - bottom) / field.cellHeight);
    for (let row = 0; row < depth; row++) {
      for (let column = 0; column < width; column++) {
        const x = minX + (column + 0.5) * cellSize, z = minZ + (row + 0.5) * cellSize;
        if (broken.has(row * width + column) || !isOnSlab(slab, x, z)) continue;
        addHeightfieldSpan(field, column, row, level, level + 1, WALKABLE_AREA, 2);
      }
    }
  }
}

/** Undoes navcat's rounding up, exactly so wherever the floor is level. */
function trueHeight({ slabs, triangles }: Scenery, voxelHeight: number): (y: number) => number {
  const levels = new Set(slabs.map((slab) => slab.y));
  for (let i = 1; i < triangles.length; i += 9) {
    if (triangles[i] === triangles[i + 3] && triangles[i] === triangles[i + 6]) levels.add(triangles[i]);
  }
  return (rounded) => {
    const y = rounded - 1.5 * voxelHeight;
    for (const level of levels) if (Math.abs(level - y) <= voxelHeight) return level;
    return y;
  };
}

function toPatches(detail: PolyMeshDetail, correct: (y: number) => number): Patch[] {
  const patches: Patch[] = [];
  for (let mesh = 0; mesh < detail.nMeshes; mesh++) {
    const [firstVertex, , firstTriangle, count] = detail.meshes.slice(4 * mesh, 4 * mesh + 4);
    for (let triangle = firstTriangle; triangle < firstTriangle + count; triangle++) {
      const [a, b, c] = detail.triangles.slice(4 * triangle, 4 * triangle + 3).map((vertex): Vec3 => {
        const [x, y, z] = vertexAt(detail.vertices, 3 * (firstVertex + vertex));
        return [x, correct(y), z];
      });
      const turn = side(a[0], a[2], b[0], b[2], c[0], c[2]);
      if (Math.abs(turn) < 1e-8) continue;
      patches.push({
        corners: (turn > 0 ? [a, b, c] : [a, c, b]).flatMap(([x, , z]) => [x, z]),
        surface: { x: a[0], y: a[1], z: a[2], ...slopeOf(a, b, c) },
      });
    }
  }
  return patches;
}

function vertexAt(coordinates: readonly number[], start: number): Vec3 {
  return [coordinates[start], coordinates[start + 1], coordinates[start + 2]];
}

/** Infinite or NaN for an upright triangle. */
function slopeOf(a: Vec3, b: Vec3, c: Vec3): { slopeX: number; slopeZ: number } {
  const turn = side(a[0], a[2], b[0], b[2], c[0], c[2]);
  return {
    slopeX: ((b[1] - a[1]) * (c[2] - a[2]) - (c[1] - a[1]) * (b[2] - a[2])) / turn,
    slopeZ: ((c[1] - a[1]) * (b[0] - a[0]) - (b[1] - a[1]) * (c[0] - a[0])) / turn,
  };
}
