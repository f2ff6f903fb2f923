import type { Spot } from "../navigation/nav_mesh.ts";
import type { Progress, Zone } from "../services.ts";
import type { Itinerary } from "./itinerary.ts";

/** One person's orders and private state. What others can see of them is in `Bodies`. */
export interface Walker {
  readonly id: string;
  /** Its index in `Bodies`. */
  body: number;
  /** Null when there is no floor anywhere near. */
  spot: Spot | null;
  progress: Progress;
  /** The way it is following. Null when it is steered or at rest. */
  itinerary: Itinerary | null;
  /** The way it last followed to the end, for as long as it stays there. */
  finished: Itinerary | null;
  /** What its last route kept out of, and so what others cannot push it into. */
  avoids: readonly Zone[];
  /** The speed it would like, in m/s. */
  pace: number;
  /** How far it has lately risen for each metre walked. Negative on the way down. */
  gradient: number;
  /** The unit direction in which it last walked, or zero. */
  headingX: number;
  headingZ: number;
  /** The speed that those around it last allowed, in m/s. */
  lastSpeed: number;
  velocityX: number;
  velocityZ: number;
  /** When it last came to rest, when it last got nearer its goal, and when the queue it is in last did. */
  restedAt: number;
  advancedAt: number;
  queueMovedAt: number;
  /** While at rest: until when it will shuffle to make room, and which way it has been asked to. */
  shufflesUntil: number;
  asideX: number;
  asideZ: number;
  /** Whether the end of this step must report it. */
  changed: boolean;
}

export function newWalker(id: string, body: number): Walker {
  return {
    id,
    body,
    spot: null,
    progress: "idle",
    itinerary: null,
    finished: null,
    avoids: [],
    pace: 0,
    gradient: 0,
    headingX: 0,
    headingZ: 0,
    lastSpeed: Infinity,
    velocityX: 0,
    velocityZ: 0,
    restedAt: -Infinity,
    advancedAt: 0,
    queueMovedAt: 0,
    shufflesUntil: -Infinity,
    asideX: 0,
    asideZ: 0,
    changed: false,
  };
}
