import type { Command } from "commander";
import { InputError } from "../../basics/input_error.ts";
import type { StartedRun } from "../../host/start_run.ts";
import { harmlessText } from "../../sandbox/harmless_text.ts";
import { interruption } from "../interruption.ts";
import { printReport } from "../output/print_report.ts";
import { addScenarioOptions, type ScenarioFlags, simulatedSeconds, toRunOptions } from "../options/scenario_options.ts";
import { addTraceOption, TraceFile } from "../output/trace_file.ts";
import { userPath } from "../user_path.ts";

const INTERRUPTED = 130;

interface RunFlags extends ScenarioFlags {
  for?: number;
  trace?: string;
  record?: string;
  edits?: string;
}

export function addRunCommand(program: Command): void {
  const command = addScenarioOptions(
    program.command("run").description("run a scenario to its end, as fast as it goes, and print its metrics"),
  ).option("--for <seconds>", "stop after this much simulated time (default: 600)", simulatedSeconds);
  addTraceOption(command)
    .option("--record <file>", 'record the run in this file, for "replay" and "serve"')
    .option("--edits <file>", "lay edits exported from the viewer over the scenario")
    .addHelpText("after", "\nExample:\n  incarna run fire-incident --seed 7 --set people=3 --record fire.rec")
    .action(run);
}

async function run(scenario: string, flags: RunFlags): Promise<void> {
  const [tracePath, record] = [flags.trace, flags.record].map((path) => path === undefined ? path : userPath(path));
  if (record !== undefined && record === tracePath) throw new InputError("--trace and --record need a file each.");
  const trace = tracePath === undefined ? undefined : new TraceFile(tracePath);
  const { runScenario } = await import("../../host/run_scenario.ts");
  const applyEdits = flags.edits === undefined
    ? undefined
    : (await import("../../collab/load_edits.ts")).loadEdits(userPath(flags.edits));
  const signal = record === undefined ? undefined : interruption();
  let recorder: StartedRun["recorder"];
  try {
    const report = await runScenario(scenario, {
      ...toRunOptions(flags),
      seconds: flags.for,
      record,
      signal,
      async prepare(run) {
        recorder = run.recorder;
        await applyEdits?.(run);
      },
      onTrace: trace?.write.bind(trace),
    });
    printReport(report, flags.json);
    Deno.exitCode = report.ended === "error" || recorder?.failure ? 1 : 0;
  } catch (error) {
    if (!signal?.aborted || error !== signal.reason) throw error;
    console.error("%s", harmlessText(`Interrupted. The run so far is in ${flags.record}.`));
    Deno.exitCode = INTERRUPTED;
  }
  trace?.close();
}
