import type { Json, JsonMap } from "../ontology/json.ts";
import type { Vec3 } from "../ontology/space.ts";

/** Something that went wrong in a script or plugin. `message` begins with its place, where that is known. */
export interface Fault {
  /** An agent's id, "director", a plugin's name or the script's file. */
  source: string;
  message: string;
}

/** One line of a run's trace. */
export interface TraceRecord {
  /** Simulated seconds. */
  t: number;
  kind: string;
  agent?: string;
  [detail: string]: Json | undefined;
}

/** What an agent is about, for someone watching. */
export interface AgentSummary {
  mind: string | null;
  status: "unbound" | "thinking" | "returned" | "failed";
  /** The goals being pursued, outermost first. */
  goals: readonly string[];
  /** `depth` is 0 for an action of the mind's, 1 for a part of that, and so on. */
  actions: readonly { concept: string; args: JsonMap; state: string; depth: number }[];
  /** The names of the concepts that it attends to. */
  attending: readonly string[];
  route: readonly Vec3[] | null;
}
