// What an action is told when it asks where something is, or how to get there.
import type { Vec2, Vec3 } from "../basics/space.ts";
import type { RouteResult } from "./route.ts";

/** A doorway as the body comes to it. `at` is its middle, and `through` the direction in which the body would pass. */
export type Passage = {
  door: string;
  at: Vec3;
  width: number;
  through: Vec2;
};

/** What a body can tell of where an entity is. */
export type Whereabouts = {
  at: Vec3;
  /** It is in plain view. If not, `at` is where it was last. */
  seen: boolean;
  /** In metres between their edges. Null if it is more than a step away, or behind a wall, a pane or a closed door. */
  reach: number | null;
  /** For a door. */
  passage: Passage | null;
};

/** A route, with the doorway of each of its doors. */
export type PlannedRoute = RouteResult & ({ ok: false } | { ok: true; passages: readonly Passage[] });
