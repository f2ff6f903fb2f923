import type { Concept, EntityRecord } from "../ontology/concept.ts";
import type { Fields } from "../ontology/field.ts";
import type { JsonMap } from "../basics/json.ts";
import type { Vec2, Vec3 } from "../basics/space.ts";
import type { Cause } from "./commands.ts";
import type { Layout } from "./layout.ts";
import type { AgentSummary, Fault, MindView, Timings } from "./report.ts";
import type { ActionRecord, Series, Timeline } from "./viewer_history.ts";
import type { Layer, Mark, Travel } from "./viewer_recordings.ts";

/** However fast the world runs, changes and poses are sent no more often than this. */
export const MIN_FRAME_MS = 33;
export const MIN_SPEED = 0.1;
export const MAX_SPEED = 1000;

/** What a token allows: to watch, also to control, or only to play one body and know what it perceives. */
export type Access = "view" | "edit" | { player: string };

/** The body that a player's token is for, or null for any other token. */
export function playedBy(access: Access): string | null {
  return typeof access === "object" ? access.player : null;
}

/** An entity, with the number that stands for it in pose frames. No number is used twice. */
export type Numbered = readonly [serial: number, entity: EntityRecord];

/** Everything needed to draw a run. It replaces whatever the viewer had. */
export interface WorldMessage {
  type: "world";
  /** Counts the runs and recordings that this server has shown. */
  epoch: number;
  access: Access;
  /** Null for a player. */
  layer: Layer | null;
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

/** The body that this viewer has taken over. */
export interface SeatView {
  id: string;
  /** The concepts of the orders that it has yet to finish. */
  doing: readonly string[];
  /** What it heard and noticed, and how its orders ended, oldest first. */
  news: readonly Cause[];
}

export type ServerMessage =
  | WorldMessage
  | ChangesMessage
  | { type: "layout"; layout: Layout }
  | { type: "status"; status: Status }
  | { type: "results"; results: Results }
  | { type: "inspection"; id: string; summary: AgentSummary | null }
  | { type: "mind"; id: string; view: MindView | null; actions: readonly ActionRecord[] }
  | { type: "timeline"; timeline: Timeline }
  | { type: "charts"; series: readonly Series[] }
  | { type: "timings"; timings: Timings }
  | { type: "seat"; seat: SeatView | null }
  | { type: "marks"; marks: readonly Mark[] }
  /** The share of the way that the fork being made has come. Null if none is. */
  | { type: "forking"; share: number | null }
  | { type: "refused"; reason: string };

/** These need the edit token. */
export type Control =
  | { type: "play" | "pause" | "step" | "restart" }
  | { type: "speed"; speed: number | "max" }
  /** These two move within a recording. */
  | { type: "seek"; time: number }
  | { type: "skip"; seconds: number };

export const TOPICS = ["timeline", "charts", "timings"] as const;
export type Topic = typeof TOPICS[number];

/** All that a viewer is looking at: a body, one of its actions, and a topic. The server sends nothing else. */
export interface Looking {
  type: "inspect";
  id: string | null;
  action?: number | null;
  topic?: Topic | null;
}

export const MAX_EXACT = 8;

/** Where a browser looks. Each socket that is told sends only what shows from there; one that is not sends all. */
export interface Camera {
  type: "camera";
  at: Vec3;
  /** Unit vectors, at right angles. */
  forward: Vec3;
  up: Vec3;
  /** The width and height of the picture. */
  pixels: Vec2;
  /** The height in pixels of one metre, one metre from the camera. */
  focalPixels: number;
  /** Ids of entities to send exactly, wherever they are. */
  exact: readonly string[];
}

export const MAX_ORDERS_IN_A_ROW = 4;

/** An action or act for a body that has been taken over. */
export interface Order {
  concept: string;
  args: JsonMap;
}

/** These need the edit token, or that of the body's player. */
export type Driving =
  | { type: "take" | "release" | "stop"; id: string }
  | { type: "do"; id: string; orders: readonly Order[] };

export type ViewerMessage = Control | Travel | Looking | Camera | Driving;
