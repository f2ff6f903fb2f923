// What the engine asks of workers. Every request after setup is stamped with its tick.
import type { Concept, EntityRecord } from "../ontology/concept.ts";
import type { Fields } from "../ontology/field.ts";
import type { Json, JsonMap } from "../basics/json.ts";
import type { InspectRequest } from "./inspection.ts";
import type { MachineAnswer } from "./machine.ts";
import type { Notice, Outcome } from "./notices.ts";
import type { PerceptBatch } from "./percept_batch.ts";
import type { ProbeDetails } from "./probes.ts";
import type { TraceRecord } from "./report.ts";
import type { Delta } from "./replication.ts";

/** Each of a scenario's shards is a process with a replica of the whole world. */
export const MAX_SHARDS = 16;

/** How a walker's last order is going. "lost" means that it needs a new route. */
export type Progress = "idle" | "walking" | "arrived" | "stuck" | "lost";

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
  sensors: readonly { sense: string; details: (ProbeDetails | null)[] }[];
  /** Packed, by place in `sensors`. They lie apart from it, since the pipe looks for no columns within a list. */
  probes: Readonly<Record<number, Float64Array>>;
  wanted: readonly (readonly [id: string, field: string])[];
}

export interface ThinkRequest extends Stamped {
  type: "think" | "finish";
  notices: readonly (readonly [agent: string, notice: Notice])[];
  percepts: PerceptBatch;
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
  /** For a scenario's shards after the first: they run neither its setup nor its director. */
  onlyMinds?: boolean;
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
