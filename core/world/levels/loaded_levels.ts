import { InputError } from "../../ontology/input_error.ts";
import type { JsonMap } from "../../ontology/json.ts";
import type { Layout } from "../../wire/layout.ts";
import { floorArea } from "./floor_area.ts";
import type { Level } from "./level.ts";
import { levelBounds } from "./level_bounds.ts";

/** The geometry behind a world's Level entities. */
export class LoadedLevels {
  readonly #prepared = new Map<string, { geometry: Level; warn(problem: string): void }>();
  readonly #standing = new Map<string, Level>();

  /** Keeps geometry for a Level entity that is about to be added. */
  prepare(id: string, geometry: Level, warn: (problem: string) => void): void {
    this.#prepared.set(id, { geometry, warn });
  }

  /** Puts a prepared level up, and returns the computed fields of its entity. */
  add(id: string): JsonMap {
    const prepared = this.#prepared.get(id);
    if (!prepared) throw new InputError(`A level can be loaded only in a scenario's "setup", with stage.load.`);
    this.#prepared.delete(id);
    this.#standing.set(id, prepared.geometry);
    const { from, to } = levelBounds(prepared.geometry);
    const at = [(from[0] + to[0]) / 2, from[1], (from[2] + to[2]) / 2];
    return { from, to, at, floorArea: floorArea(prepared.geometry) };
  }

  /** Returns whether there was such a level. */
  remove(id: string): boolean {
    return this.#standing.delete(id);
  }

  /** The building that a script made, with the levels joined to it. */
  join(built: Layout): Layout {
    const parts = [...this.#standing.values(), built];
    return {
      slabs: parts.flatMap(({ slabs }) => slabs),
      meshes: parts.flatMap(({ meshes }) => meshes),
      solids: parts.flatMap(({ solids }) => solids),
      doorways: built.doorways,
    };
  }
}
