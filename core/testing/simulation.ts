import { DEFAULT_SECONDS } from "../host/run_scenario.ts";
import { type RunOptions, type StartedRun, startRun } from "../host/start_run.ts";
import type { Concept, Entity } from "../ontology/concept.ts";
import type { Fault, TraceRecord } from "../wire/report.ts";
import { ticksIn } from "../wire/time.ts";
import { Observations } from "./observations.ts";

const MAX_RECORDS = 1_000_000;

/** A headless run that a test steps and questions. Close it, or hold it with `await using`. */
export class Simulation extends Observations {
  constructor(readonly run: StartedRun, trace: readonly TraceRecord[]) {
    super(trace, run.ontology);
  }

  /** Simulated seconds. */
  get time(): number {
    return this.run.time;
  }

  get faults(): readonly Fault[] {
    return this.run.faults;
  }

  /** Copies of the entities of a concept, as they truly are now. */
  entities<C extends Concept>(concept: C | string): Entity<C>[] {
    const { name } = this.run.ontology.get(typeof concept === "string" ? concept : concept.name, "entity");
    return [...this.run.store.named(name)].map((entity) => ({ ...entity })) as Entity<C>[];
  }

  /** Advances so many simulated seconds, or else one tick. */
  async step(seconds = 0): Promise<void> {
    for (let ticks = Math.max(1, ticksIn(seconds)); ticks > 0; ticks--) {
      await this.run.step();
      if (this.trace.length > MAX_RECORDS) {
        throw new Error(`A test keeps at most ${MAX_RECORDS} records. For so long a run, use runScenario.`);
      }
    }
  }

  /** Steps until the condition holds, and rejects if it does not within so many simulated seconds. */
  async until(condition: () => unknown, { timeout = DEFAULT_SECONDS } = {}): Promise<void> {
    for (const end = this.time + timeout; !condition(); await this.step()) {
      if (this.time >= end) throw new Error(`This did not come true in ${timeout} simulated seconds: ${condition}`);
    }
  }

  /** Steps until the run is over or the time is up, then lets the script's `finish` report. Step no further. */
  async finish({ seconds = DEFAULT_SECONDS } = {}): Promise<void> {
    while (!this.run.over && this.time < seconds) await this.step();
    await this.run.finish();
  }

  close(): Promise<void> {
    return this.run.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

/** Sets up a scenario, or the example in a plugin's folder, sandboxed as in any run. No time has passed yet. */
export async function simulate(scenario: string | URL, options: RunOptions = {}): Promise<Simulation> {
  const trace: TraceRecord[] = [];
  const onTrace = (record: TraceRecord): void => {
    trace.push(structuredClone(record));
    options.onTrace?.(record);
  };
  return new Simulation(await startRun(scenario, { ...options, onTrace }), trace);
}
