import type { Block } from "../navigation/block.ts";
import type { Spot } from "../navigation/nav_mesh.ts";
import type { Pedestrian, Progress, Zone } from "../services.ts";
import type { BodyColumns } from "./body_columns.ts";
import type { Itinerary } from "./itinerary.ts";

export const NO_ZONES: readonly Zone[] = [];

/** One person's orders and private state. The numbers that every step needs are in `BodyColumns`. */
export class Walker implements Pedestrian {
  readonly #bodies: BodyColumns;
  /** Its index in `BodyColumns`. */
  body: number;
  readonly tag: number;
  progress: Progress = "idle";
  isInCrowd = true;
  /** The way it is following. Null when it is steered or at rest. */
  itinerary: Itinerary | null = null;
  /** It is steered, and has urges of its own as well. */
  isUrged = false;
  /** What its last route kept out of, and so what others cannot push it into. */
  avoids = NO_ZONES;
  /** The key of the square metre that it was last in, and the blocks within reach of that. */
  square: number | null = null;
  blocks: readonly Block[] = [];
  #spot: Spot | null = null;
  /** The way it last followed to the end, for as long as it stays there. */
  finished: Itinerary | null = null;
  /** When it last came to rest, when it last got nearer its goal, and when the queue it is in last did. */
  restedAt = -Infinity;
  advancedAt = 0;
  queueMovedAt = 0;
  /** While at rest: which way it has been asked to make room. */
  asideX = 0;
  asideZ = 0;

  constructor(readonly id: string, tag: number, bodies: BodyColumns) {
    this.tag = tag;
    this.#bodies = bodies;
    this.body = bodies.add();
    bodies.lastSpeed[this.body] = Infinity;
  }

  get x(): number {
    return this.#bodies.x[this.body];
  }

  get y(): number {
    return this.#bodies.y[this.body];
  }

  get z(): number {
    return this.#bodies.z[this.body];
  }

  get velocityX(): number {
    return this.#bodies.velocityX[this.body];
  }

  get velocityZ(): number {
    return this.#bodies.velocityZ[this.body];
  }

  get isOnFloor(): boolean {
    return this.#spot !== null;
  }

  /** Null when there is no floor anywhere near. A step within its leeway moves only the body, so the spot catches up. */
  get spot(): Spot | null {
    const spot = this.#spot;
    if (spot) {
      spot.x = this.x;
      spot.z = this.z;
    }
    return spot;
  }

  /** Brings the body to a spot, and tells whether that moved it. */
  standOn(spot: Spot, y: number): boolean {
    const bodies = this.#bodies, { body } = this, { x, z } = this.#spot = spot;
    bodies.leeway[body] = 0;
    if (x === bodies.x[body] && y === bodies.y[body] && z === bodies.z[body]) return false;
    bodies.x[body] = x;
    bodies.y[body] = y;
    bodies.z[body] = z;
    bodies.changed[body] = 1;
    return true;
  }

  /** The floor under it has changed. */
  loseFooting(): void {
    this.#spot = this.square = null;
  }
}
