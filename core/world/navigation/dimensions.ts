/** The radius of a person without a load, in metres. */
export const PERSON_RADIUS = 0.2;

/** The free height that a walker needs, in metres. */
export const HEADROOM = 1.8;

/** The highest step from one floor to the next, in metres. */
export const STEP_HEIGHT = 0.35;

/** The steepest floor, as rise over run: 50 degrees. */
export const MAX_SLOPE = 1.19;

/** A solid lower than this, such as a rug or a threshold, is walked over. In metres. */
export const TRIP_HEIGHT = 0.15;

/** Two heights closer than this are on the same floor, with room for the error of a voxelised stair. In metres. */
export const SAME_FLOOR = 0.6;

/** The side of a tile, in metres. */
export const TILE_SIZE = 8;

/** Places closer than this are one place, in metres. Rounding errors are far smaller, even 100 km out. */
export const TOUCHING = 1e-5;
