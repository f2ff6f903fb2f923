import { distance, type Vec3 } from "../../basics/space.ts";
import type { Doorway, Layout, Solid, TriangleMesh } from "../../wire/layout.ts";
import type { Barrier, Sightlines } from "../services.ts";
import { BoxGrid } from "./box_grid.ts";
import { BoxTable, type Line, MISS } from "./box_table.ts";
import { FloorStack } from "./floor_stack.ts";
import { MeshTree } from "./mesh_tree.ts";

/** What a sound loses through a floor and through an imported mesh, in decibels. */
export const SLAB_SOUND_LOSS = 40;
export const MESH_SOUND_LOSS = 30;

/** Metres left off each end of a line, so that a cup is not hidden by the table it stands on. */
const TOUCHING = 1e-4;

const [OPEN, TRANSPARENT, OPAQUE] = [0, 1, 2];

/** Line of sight and of sound through boxes, floors and meshes. A point inside a solid is hidden by it. */
export function createSightlines(): Sightlines {
  return new GridSightlines();
}

class GridSightlines implements Sightlines {
  readonly #openDoors = new Set<string>();
  readonly #trees = new WeakMap<TriangleMesh, MeshTree>();
  #boxes: readonly (Solid | Doorway)[] = [];
  #states = new Uint8Array();
  #boxesOfDoor = new Map<string, number[]>();
  #table = new BoxTable([]);
  #grid = new BoxGrid([]);
  #floors = new FloorStack([]);
  #meshes: readonly { id: string; tree: MeshTree }[] = [];

  setLayout({ slabs, meshes, solids, doorways }: Layout): void {
    this.#boxes = [...solids, ...doorways];
    this.#table = new BoxTable(this.#boxes);
    this.#grid = new BoxGrid(this.#boxes);
    this.#floors = new FloorStack(slabs);
    this.#meshes = meshes.filter((mesh) => mesh.indices.length > 0).map((mesh) => {
      if (!this.#trees.has(mesh)) this.#trees.set(mesh, new MeshTree(mesh));
      return { id: mesh.id, tree: this.#trees.get(mesh)! };
    });
    this.#states = new Uint8Array(this.#boxes.length);
    solids.forEach(({ kind }, box) => this.#states[box] = kind === "glass" ? TRANSPARENT : OPAQUE);
    this.#boxesOfDoor = Map.groupBy(doorways.map((_, index) => solids.length + index), (box) => this.#boxes[box].id);
    for (const id of this.#boxesOfDoor.keys()) this.setDoorOpen(id, this.#openDoors.has(id));
  }

  setDoorOpen(id: string, open: boolean): void {
    if (open) this.#openDoors.add(id);
    else this.#openDoors.delete(id);
    for (const box of this.#boxesOfDoor.get(id) ?? []) this.#states[box] = open ? OPEN : OPAQUE;
  }

  blocker(from: Vec3, to: Vec3, ignore?: string): string | null {
    const line = lineBetween(from, to);
    const box = this.#grid.find(
      line,
      (box) => this.#states[box] === OPAQUE && this.#table.entry(box, line) !== MISS && this.#boxes[box].id !== ignore,
    );
    if (box >= 0) return this.#boxes[box].id;
    let floor: string | null = null;
    this.#floors.crossings(line, ignore, (id) => floor ??= id);
    return floor ?? this.#meshes.find(({ id, tree }) => id !== ignore && tree.entry(line) !== MISS)?.id ?? null;
  }

  firstHit(from: Vec3, to: Vec3): { id: string; distance: number } | null {
    const line = lineBetween(from, to);
    let nearest: string | null = null;
    const consider = (id: string, t: number): void => {
      if (t >= line.end) return;
      nearest = id;
      line.end = t;
    };
    this.#floors.crossings(line, undefined, consider);
    for (const { id, tree } of this.#meshes) consider(id, tree.entry(line));
    this.#grid.find(line, (box) => {
      if (this.#states[box] === OPAQUE) consider(this.#boxes[box].id, this.#table.entry(box, line));
      return false;
    });
    return nearest === null ? null : { id: nearest, distance: line.end * distance(from, to) };
  }

  barriers(from: Vec3, to: Vec3, ignore?: string): Barrier[] {
    const line = lineBetween(from, to);
    const found: Barrier[] = [];
    const add = (id: string, soundLoss: number): void => {
      if (id === ignore) return;
      // The pieces of one wall may differ; taking the greatest loss makes the answer the same in both directions.
      const known = found.find((barrier) => barrier.id === id);
      if (known) known.soundLoss = Math.max(known.soundLoss, soundLoss);
      else found.push({ id, soundLoss });
    };
    this.#grid.find(line, (box) => {
      const crossed = this.#states[box] !== OPEN && this.#table.entry(box, line) !== MISS;
      if (crossed) add(this.#boxes[box].id, this.#boxes[box].soundLoss);
      return false;
    });
    this.#floors.crossings(line, ignore, (id) => add(id, SLAB_SOUND_LOSS));
    for (const { id, tree } of this.#meshes) if (tree.entry(line) !== MISS) add(id, MESH_SOUND_LOSS);
    return found;
  }
}

function lineBetween(from: Vec3, to: Vec3): Line {
  const dx = to[0] - from[0], dy = to[1] - from[1], dz = to[2] - from[2];
  const trimmed = TOUCHING / Math.sqrt(dx * dx + dy * dy + dz * dz);
  return { from, delta: [dx, dy, dz], start: trimmed, end: 1 - trimmed };
}
