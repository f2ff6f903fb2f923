import { floorArea } from "./floor_area.ts";
import type { LevelGeometry } from "./level.ts";
import { levelBounds } from "./level_bounds.ts";
import { showPlace, type Survey } from "./survey.ts";

const MAX_LISTED = 12;

/** The floor's area in square metres, and the number of its parts between which nobody can walk. */
export function summariseLevel(level: LevelGeometry, { parts }: Survey): { floorArea: number; regions: number } {
  return { floorArea: Number(floorArea(level).toFixed(6)), regions: parts.length };
}

export function describeLevel(name: string, level: LevelGeometry, { parts, exits, are }: Survey): string {
  const { from, to } = levelBounds(level);
  const [length, height, depth] = to.map((metres, axis) => Number((metres - from[axis]).toFixed(2)));
  const triangles = level.meshes.reduce((sum, { indices }) => sum + indices.length / 3, 0);
  const list = (items: readonly string[]): string[] =>
    [...items.slice(0, MAX_LISTED), ...items.length > MAX_LISTED ? [`and ${items.length - MAX_LISTED} more`] : []]
      .map((item) => `                ${item}`);
  return [
    name,
    `  size        ${length} by ${depth} m and ${height} m high, from ${showPlace(from)}`,
    `  made of     ${triangles > 0 ? `${triangles} triangles` : `${level.solids.length} pieces of wall`}`,
    `  floor area  ${floorArea(level).toFixed(1)} m²`,
    `  regions     ${parts.length}`,
    ...list(parts.map(({ area, at }) => `${area.toFixed(1)} m² to stand on, at ${showPlace(at)}`)),
    `  exits       ${exits.length}${exits.length > 0 ? `, taken to be ${are}` : ""}`,
    ...list(exits.map(({ width, at }) => `${width.toFixed(1)} m wide, at ${showPlace(at)}`)),
  ].join("\n");
}
