import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { addLevelCommand } from "./commands/level_command.ts";
import { addLlmCommand } from "./commands/llm_command.ts";
import { addNewCommand } from "./commands/new_command.ts";
import { addOntologyCommand } from "./commands/ontology_command.ts";
import { addPluginCommands } from "./commands/plugin_command.ts";
import { addProjectCommands } from "./commands/project_commands.ts";
import { addReplayCommand } from "./commands/replay_command.ts";
import { addRunCommand } from "./commands/run_command.ts";
import { addServeCommand } from "./commands/serve_command.ts";
import { addSweepCommand } from "./commands/sweep_command.ts";
import { addWorkerCommand } from "./commands/worker_command.ts";

/** In the order in which `--help` lists them. */
const COMMANDS = [
  addNewCommand,
  addProjectCommands,
  addRunCommand,
  addServeCommand,
  addReplayCommand,
  addSweepCommand,
  addWorkerCommand,
  addLlmCommand,
  addPluginCommands,
  addOntologyCommand,
  addLevelCommand,
];

export function createProgram(): Command {
  const program = new Command("incarna")
    .description("A scriptable sandbox for intelligent virtual agents.")
    .version(manifest.version)
    .addHelpText("after", "\nExamples:\n  incarna serve fire-incident\n  incarna new my-world\n  incarna run --help")
    .exitOverride();
  for (const addCommand of COMMANDS) addCommand(program);
  return program;
}
