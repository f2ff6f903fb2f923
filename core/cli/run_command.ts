import type { Command } from "commander";
import type { RunReport } from "../host/run_scenario.ts";
import { InputError } from "../basics/input_error.ts";
import { harmlessText } from "../sandbox/harmless_text.ts";
import { addScenarioOptions, type ScenarioFlags, simulatedSeconds, toRunOptions } from "./scenario_options.ts";
import { TraceFile } from "./trace_file.ts";
import { userPath } from "./user_path.ts";

const MAX_METRIC_CHARACTERS = 160;

interface RunFlags extends ScenarioFlags {
  for?: number;
  trace?: string;
  edits?: string;
}

export function addRunCommand(program: Command): void {
  addScenarioOptions(
    program.command("run").description("run a scenario to its end, as fast as it goes, and print its metrics"),
  )
    .option("--for <seconds>", "stop after this much simulated time (default: 600)", simulatedSeconds)
    .option("--trace <file>", "write all that happens to this file, as JSON Lines")
    .option("--edits <file>", "lay edits exported from the viewer over the scenario")
    .addHelpText("after", "\nExample:\n  incarna run fire-incident --seed 7 --set people=3 --trace fire.jsonl")
    .action(run);
}

async function run(scenario: string, flags: RunFlags): Promise<void> {
  if (flags.trace && /\.[cm]?[jt]sx?$/i.test(flags.trace)) {
    throw new InputError(`--trace would overwrite a script: ${flags.trace}. Name a file such as run.jsonl.`);
  }
  const { runScenario } = await import("../host/run_scenario.ts");
  const prepare = flags.edits === undefined
    ? undefined
    : (await import("../collab/load_edits.ts")).loadEdits(userPath(flags.edits));
  const trace = flags.trace === undefined ? undefined : new TraceFile(userPath(flags.trace));
  const report = await runScenario(scenario, {
    ...toRunOptions(flags),
    seconds: flags.for,
    prepare,
    onTrace: trace?.write.bind(trace),
  });
  console.log("%s", flags.json ? JSON.stringify(report) : harmlessText(describe(report)));
  for (const { source, message } of report.faults) {
    console.error("%s", harmlessText(message.startsWith(source) ? message : `${message} (in ${source})`));
  }
  Deno.exitCode = report.ended === "error" ? 1 : 0;
  trace?.close();
}

function describe({ scenario, seed, simSeconds, wallSeconds, ended, hash, metrics, tables = {} }: RunReport): string {
  const how = { done: "done after", time: "stopped at the time limit of", error: "had errors, and ended after" }[ended];
  const rows = [
    ...Object.entries(metrics).map(([name, value]) => [name, abridged(JSON.stringify(value))]),
    ...Object.entries(tables).map(([name, { length }]) => [name, `${length} rows (--json prints them)`]),
  ];
  const width = rows.reduce((widest, [name]) => Math.max(widest, name.length), 0);
  return [
    `${scenario}, seed ${seed}: ${how} ${simSeconds} simulated seconds (${wallSeconds.toFixed(1)} s here)`,
    ...rows.map(([name, value]) => `  ${name.padEnd(width)}  ${value}`),
    ...hash ? [`hash ${hash}`] : [],
  ].join("\n");
}

function abridged(json: string): string {
  if (json.length <= MAX_METRIC_CHARACTERS) return json;
  return `${json.slice(0, MAX_METRIC_CHARACTERS).toWellFormed()}… (--json prints all ${json.length} characters)`;
}
