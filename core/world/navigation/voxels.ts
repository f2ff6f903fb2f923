import { type CompactHeightfield, DIR_OFFSETS, getCon, NOT_CONNECTED } from "navcat";

/** Directions as navcat numbers them. The next number is a quarter turn on. */
export const TOWARDS_Z = 1, TOWARDS_X = 2;

/** The top of one column of voxels, with room to stand on it. */
export interface Span {
  index: number;
  column: number;
  row: number;
}

export function* spansOf(field: CompactHeightfield): Generator<Span> {
  for (let row = 0; row < field.height; row++) {
    for (let column = 0; column < field.width; column++) {
      const { index, count } = field.cells[row * field.width + column];
      for (let layer = 0; layer < count; layer++) yield { index: index + layer, column, row };
    }
  }
}

/** The span that one can step on to in a direction, if any. */
export function stepFrom(field: CompactHeightfield, span: Span, direction: number): Span | null {
  const layer = getCon(field.spans[span.index], direction);
  if (layer === NOT_CONNECTED) return null;
  const column = span.column + DIR_OFFSETS[direction][0], row = span.row + DIR_OFFSETS[direction][1];
  return { index: field.cells[row * field.width + column].index + layer, column, row };
}

/** A span's height in metres. Rasterising rounds up, so the floor is about half a voxel lower than its top. */
export function heightOf(field: CompactHeightfield, span: Span): number {
  return field.bounds[1] + (field.spans[span.index].y - 0.5) * field.cellHeight;
}
