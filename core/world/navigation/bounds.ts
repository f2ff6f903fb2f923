/** A rectangle on the ground, along the axes. */
export interface Bounds {
  minX: number;
  minZ: number;
  maxX: number;
  maxZ: number;
}

/** The bounds of points given as x, z, x, z and so on. */
export function boundsOf(points: readonly number[]): Bounds {
  let minX = Infinity, minZ = Infinity, maxX = -Infinity, maxZ = -Infinity;
  for (let i = 0; i < points.length; i += 2) {
    minX = Math.min(minX, points[i]);
    maxX = Math.max(maxX, points[i]);
    minZ = Math.min(minZ, points[i + 1]);
    maxZ = Math.max(maxZ, points[i + 1]);
  }
  return { minX, minZ, maxX, maxZ };
}

export function boundsAround(x: number, z: number, reach: number): Bounds {
  return { minX: x - reach, minZ: z - reach, maxX: x + reach, maxZ: z + reach };
}

export function grow(bounds: Bounds, by: number): Bounds {
  return { minX: bounds.minX - by, minZ: bounds.minZ - by, maxX: bounds.maxX + by, maxZ: bounds.maxZ + by };
}

export function overlap(a: Bounds, b: Bounds, slack = 0): boolean {
  return a.minX <= b.maxX + slack && b.minX <= a.maxX + slack && a.minZ <= b.maxZ + slack && b.minZ <= a.maxZ + slack;
}

export function isNear(bounds: Bounds, x: number, z: number, reach: number): boolean {
  return x >= bounds.minX - reach && x <= bounds.maxX + reach && z >= bounds.minZ - reach && z <= bounds.maxZ + reach;
}

/** One number for a square of a grid, exact for up to 2^25 squares each way from the origin. */
export function gridKey(column: number, row: number): number {
  return Math.abs(column) < 2 ** 14 && Math.abs(row) < 2 ** 14
    // Small integers are much the quickest keys for a Map.
    ? (column * 2 ** 15 + row) | 0
    : column * 2 ** 26 + row + 0.5;
}
