import type { JsonMap } from "../ontology/json.ts";
import type { Ontology } from "../ontology/ontology.ts";
import type { Layout } from "../wire/layout.ts";
import type { AgentSummary, Fault, TraceRecord } from "../wire/report.ts";
import type { Store } from "../wire/store.ts";

/** A scenario that has been set up, as those who drive or watch it see it. */
export interface Run {
  readonly name: string;
  readonly seed: number;
  readonly params: JsonMap;
  readonly ontology: Ontology;
  /** The true state of the world. Read it and listen to it; only the engine writes. */
  readonly store: Store;
  /** A new object whenever the building changes. Opening a door is no such change. */
  readonly layout: Layout;
  /** Simulated seconds. */
  readonly time: number;
  /** The script ended the run, or no mind is left. The world can still be stepped. */
  readonly over: boolean;
  readonly metrics: JsonMap;
  readonly faults: readonly Fault[];
  /** Advances one tick. Wait for each step before asking for the next. */
  step(): Promise<void>;
  /** Returns a function that stops the listening. */
  onTrace(listener: (record: TraceRecord) => void): () => void;
  /** Null if there is no such body. */
  inspect(agent: string): AgentSummary | null;
  close(): Promise<void>;
}
