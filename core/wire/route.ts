import type { Vec3 } from "../basics/space.ts";

/** A way from one place to another. */
export interface Route {
  /** The corners to walk through, from the start to the end. */
  points: readonly Vec3[];
  /** In metres. */
  length: number;
  /** The ids of the doors passed, in order. */
  doors: readonly string[];
}

/** The answer to a request for a route. `seconds` is null for a body that cannot move. */
export type RouteResult = ({ ok: true; seconds: number | null } & Route) | {
  ok: false;
  reason: "unreachable" | "too wide" | "unknown place";
};
