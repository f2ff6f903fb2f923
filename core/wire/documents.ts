// The shared documents: their keys, and what is said about them beside the y-websocket protocol.
import type { Vec3 } from "../basics/space.ts";

/** The map in the scene document. */
export const EDITS = "edits";
/** The map in the context document. */
export const CONTEXT = "context";
/** Set to a concept's name it adds an entity; set to null it removes one. */
export const CONCEPT = "concept";

/** The first number of each message. The last two are sent only to a client that has sent one itself. */
export const MESSAGE = {
  sync: 0,
  awareness: 1,
  queryAwareness: 3,
  /** Carries a number, which the server sends back once all that came before it is on disk. */
  saved: 100,
  /** Asks for the `Notes`, which the server then sends as JSON whenever they change. */
  notes: 101,
} as const;

/** The stock client does not connect again after a code from 4400 to 4499. */
export const CLOSE = { staleRoom: 4404, tooLarge: 4413 } as const;

export interface Rooms {
  scene: string;
  context: string;
}

/** For each key that the world did not take, why. */
export type Refusals = Readonly<Record<string, string>>;

/** What editors should know that is in neither document. */
export interface Notes {
  contextRoom: string;
  refusedEdits: Refusals;
  refusedContext: Refusals;
  /** Why the edits cannot be saved just now. */
  saveError: string | null;
  /** What became of a damaged store when the server started. */
  damage: string | null;
  /** The name of the level file that was dropped on the viewer. */
  level: string | null;
}

/** Someone's awareness state in the scene room. */
export interface Presence {
  name: string;
  colour: string;
  cursor: Vec3 | null;
  selected: string | null;
  /** The outline of what they are drawing or dragging. */
  draft: readonly Vec3[] | null;
}

export function keyOf(id: string, property: string): string {
  return `${id}/${property}`;
}

/** Ids hold no "/", so the first one divides a key. The property is empty if there is none. */
export function splitKey(key: string): [id: string, property: string] {
  const slash = key.indexOf("/");
  return slash < 0 ? [key, ""] : [key.slice(0, slash), key.slice(slash + 1)];
}
