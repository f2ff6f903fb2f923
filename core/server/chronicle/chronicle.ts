import { setImmediate as yieldToSockets } from "node:timers/promises";
import type { Ontology } from "../../ontology/ontology.ts";
import type { Recording } from "../../recording/recording.ts";
import type { TraceRecord } from "../../wire/report.ts";
import { History, HISTORY_KINDS } from "./history.ts";
import { MetricSeries } from "./metric_series.ts";

export const CHRONICLE_KINDS = [...HISTORY_KINDS, "metric"];
const TICKS_PER_SLICE = 200;

/** A run's past, as the why-panel, the timeline and the charts show it. Live or recorded, it comes from the trace. */
export class Chronicle {
  readonly history: History;
  readonly series = new MetricSeries();

  constructor(ontology: Ontology) {
    this.history = new History(ontology);
  }

  readonly note = (record: TraceRecord): void => {
    const { kind, t, agent, key, value } = record;
    if (kind === "metric") this.series.note(agent ? `${agent}.${key}` : `${key}`, t, value);
    else this.history.note(record);
  };
}

export interface TraceReading {
  /** Both are included. */
  ticks: readonly [from: number, to: number];
  kinds: readonly string[];
  note(record: TraceRecord): void;
  signal?: AbortSignal;
}

/** Reads a stretch of a recording's trace in slices, so that a long one does not hold the server up. */
export async function readTrace(recording: Recording, reading: TraceReading): Promise<void> {
  const { ticks: [from, to], kinds, note, signal } = reading;
  for (let start = from; start <= to; start += TICKS_PER_SLICE) {
    if (start > from) await yieldToSockets();
    signal?.throwIfAborted();
    for (const record of recording.trace(start, Math.min(to, start + TICKS_PER_SLICE - 1), kinds)) note(record);
  }
}
