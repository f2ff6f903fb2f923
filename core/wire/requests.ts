// What the engine asks of workers. Every request after setup is stamped with its tick.
import type { Concept, EntityRecord } from "../ontology/concept.ts";
import type { Fields } from "../ontology/field.ts";
import type { Json, JsonMap } from "../basics/json.ts";
import type { InspectRequest } from "./inspection.ts";
import type { MachineAnswer } from "./machine.ts";
import type { Notice, Outcome } from "./notices.ts";
import type { TraceRecord } from "./report.ts";
import type { Delta } from "./replication.ts";

/** How a walker's last order is going. "lost" means that it needs a new route. */
export type Progress = "idle" | "walking" | "arrived" | "stuck" | "lost";

/** What a straight line passes through. */
export interface Barrier {
  id: string;
  /** In decibels. */
  soundLoss: number;
}

/** What a plugin is told about an action that it performs. */
export type ActionNews =
  & { action: number }
  & (
    | { type: "start"; plugin: string; performer: string; actor: string; concept: string; args: JsonMap }
    | { type: "stop" | "pause" | "resume" }
    | { type: "answer"; answer: Json }
    | { type: "child"; child: number; outcome: Outcome }
    | { type: "progress"; progress: Progress }
  );

export interface ContextChange {
  agent: string;
  key: string;
  value: Json;
}

export interface EndedAction {
  agent: string;
  concept: string;
  args: JsonMap;
  outcome: Outcome;
  /** In simulated seconds; null if it never started. */
  startedAt: number | null;
}

/** An act that has ended, with its fields. */
export type EndedAct = JsonMap & { concept: string; from: string; ok: boolean; heardBy: readonly string[] };

/** Something that may be sensed, and how it lies from the observer. */
export interface Signal {
  /** An entity's id, or the fields of an event, of an action or of an entity as it is remembered. */
  stimulus: string | EntityRecord;
  distance: number;
  barriers: readonly Barrier[];
}

/** A question to a sensor: how clearly does this observer sense this? */
export interface Probe extends Signal {
  sense: string;
  observer: string;
  angle: number;
  acuity: number;
  noise: readonly Signal[];
}

interface Stamped {
  tick: number;
  /** What brings the worker's replica up to date. */
  changes: Delta;
}

export interface ActRequest extends Stamped {
  type: "act";
  news: readonly ActionNews[];
  /** Those emitted since the last act phase. */
  events: readonly EntityRecord[];
  acts: readonly EndedAct[];
  contextChanges: readonly ContextChange[];
  /** To an installed plugin's fetches and reads. */
  answers: readonly (readonly [serial: number, answer: MachineAnswer])[];
}

export interface SenseRequest extends Stamped {
  type: "sense";
  probes: readonly Probe[];
  wanted: readonly { id: string; field: string }[];
}

export interface ThinkRequest extends Stamped {
  type: "think" | "finish";
  notices: readonly (readonly [agent: string, notice: Notice])[];
  ended: readonly EndedAction[];
}

export interface SetupRequest {
  type: "setup";
  concepts: readonly Concept[];
  params: JsonMap;
  /** The declared keys of every agent's context. */
  context: Fields;
  /** For an installed plugin: the only concepts that it will be told of. */
  readable?: readonly string[];
}

export interface LoadRequest {
  type: "load";
  seed: number;
  /** For an installed plugin. */
  options?: JsonMap;
  /** For a file of tests: which of them to take as the scenario. */
  test?: number;
}

/** Asks what a module declares, before anything is known of the run. */
export interface DescribeRequest {
  type: "describe";
  seed: number;
}

/** Hands a test what happened in its run, for it to check. */
export interface CheckRequest {
  type: "check";
  trace: readonly TraceRecord[];
}

export type Request =
  | DescribeRequest
  | LoadRequest
  | CheckRequest
  | InspectRequest
  | SetupRequest
  | ActRequest
  | SenseRequest
  | ThinkRequest;

/** The name by which the code that carries acts over a medium is known. That of an action is its concept's. */
export function mediumKey(medium: string): string {
  return `the medium "${medium}"`;
}
