import { basename } from "node:path";
import { GuestFailure } from "../engine/peer.ts";
import type { JsonMap } from "../basics/json.ts";
import type { Fault } from "../wire/report.ts";
import { DEFAULT_SEED, type RunOptions, type StartedRun, startRun } from "./start_run.ts";

export const DEFAULT_SECONDS = 600;

export interface RunReport {
  scenario: string;
  seed: number;
  simSeconds: number;
  wallSeconds: number;
  /** "done": the script ended it, or every mind returned. "time": it reached its limit. "error": see `faults`. */
  ended: "done" | "time" | "error";
  hash: string;
  metrics: JsonMap;
  faults: readonly Fault[];
  /** The rows that the script recorded, by table, if there are any. */
  tables?: Record<string, readonly JsonMap[]>;
}

/** Runs a scenario to its end as fast as it will go. Only a mistake in the input rejects, with an InputError. */
export async function runScenario(
  scenario: string | URL,
  options: RunOptions & { seconds?: number; prepare?(run: StartedRun): Promise<void> } = {},
): Promise<RunReport> {
  const { seconds = DEFAULT_SECONDS, seed = DEFAULT_SEED } = options;
  const began = performance.now();
  const wallSeconds = (): number => Math.round(performance.now() - began) / 1000;
  let run: StartedRun;
  try {
    run = await startRun(scenario, options);
  } catch (error) {
    if (!(error instanceof GuestFailure)) throw error;
    const faults = [{ source: error.source, message: error.message }];
    return {
      scenario: basename(String(scenario)),
      seed,
      simSeconds: 0,
      wallSeconds: wallSeconds(),
      ended: "error",
      hash: "",
      metrics: {},
      faults,
    };
  }

  try {
    await options.prepare?.(run);
    while (!run.over && run.time < seconds) await run.step();
    const { over } = run;
    await run.finish();
    const { name, time, hash, metrics, faults, tables } = run;
    const ended = faults.length > 0 ? "error" : over ? "done" : "time";
    const recorded = Object.keys(tables).length > 0 && { tables };
    return {
      scenario: name,
      seed,
      simSeconds: time,
      wallSeconds: wallSeconds(),
      ended,
      hash,
      metrics,
      faults,
      ...recorded,
    };
  } finally {
    await run.close();
  }
}
