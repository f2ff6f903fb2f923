import type { Concept, EntityRecord } from "../ontology/concept.ts";
import type { Fields } from "../ontology/field.ts";
import type { JsonMap } from "../ontology/json.ts";
import type { Layout } from "./layout.ts";
import type { AgentSummary, Fault } from "./report.ts";

/** JSON both ways. */
export const WORLD_SOCKET = "/socket/world";
/** Binary frames to the browser, on a socket of their own so that they can be skipped. */
export const POSE_SOCKET = "/socket/poses";

/** However fast the world runs, changes and poses are sent no more often than this. */
export const MIN_FRAME_MS = 33;
export const MIN_SPEED = 0.1;
export const MAX_SPEED = 1000;

/** What a token allows: to watch, also to control, or only to play one body and know what it perceives. */
export type Access = "view" | "edit" | { player: string };

/** An entity, with the number that stands for it in pose frames. No number is used twice. */
export type Numbered = readonly [serial: number, entity: EntityRecord];

/** Everything needed to draw a run. It replaces whatever the viewer had. */
export interface WorldMessage {
  type: "world";
  /** Counts the runs that this server has loaded. */
  epoch: number;
  access: Access;
  name: string;
  seed: number;
  params: JsonMap;
  /** The names of the scenario's minds. */
  minds: readonly string[];
  /** The declared keys of every agent's context. */
  contextFields: Fields;
  concepts: readonly Concept[];
  layout: Layout;
  entities: readonly Numbered[];
}

/** What changed, poses apart. Removals apply first, since an id may have been used again. */
export interface ChangesMessage {
  type: "changes";
  removed: readonly string[];
  added: readonly Numbered[];
  set: readonly (readonly [id: string, values: JsonMap])[];
}

export interface Status {
  time: number;
  playing: boolean;
  speed: number | "max";
  over: boolean;
  /** Why the latest save could not be loaded, or why the world stopped. */
  error: string | null;
}

export interface Results {
  metrics: JsonMap;
  /** The newest faults, of `faultCount` in all. */
  faults: readonly Fault[];
  faultCount: number;
}

export type ServerMessage =
  | WorldMessage
  | ChangesMessage
  | { type: "layout"; layout: Layout }
  | { type: "status"; status: Status }
  | { type: "results"; results: Results }
  | { type: "inspection"; id: string; summary: AgentSummary | null }
  | { type: "refused"; reason: string };

/** These need the edit token. */
export type Control =
  | { type: "play" | "pause" | "step" | "restart" }
  | { type: "speed"; speed: number | "max" };

export type ViewerMessage = Control | { type: "inspect"; id: string | null };
