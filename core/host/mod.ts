/** Running scenarios from a Deno program or a test. This is `incarna/host`. */
export { InputError } from "../basics/input_error.ts";
export type { Fault, TraceRecord } from "../wire/report.ts";
export { type RunReport, runScenario } from "./run_scenario.ts";
export { type RunOptions, type StartedRun, startRun } from "./start_run.ts";
