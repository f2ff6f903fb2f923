import { Command, CommanderError } from "commander";
import manifest from "../../deno.json" with { type: "json" };
import { InputError } from "../basics/input_error.ts";
import { harmlessText } from "../sandbox/harmless_text.ts";
import { addLevelCommand } from "./level_command.ts";
import { addLlmCommand } from "./llm_command.ts";
import { addNewCommand } from "./new_command.ts";
import { addOntologyCommand } from "./ontology_command.ts";
import { addPluginCommands } from "./plugin_command.ts";
import { addRunCommand } from "./run_command.ts";
import { addServeCommand } from "./serve_command.ts";

const FAILED = 1;
const BAD_INPUT = 2;

const program = new Command("incarna")
  .description("A scriptable sandbox for intelligent virtual agents.")
  .version(manifest.version)
  .exitOverride();
for (
  const addCommand of [
    addRunCommand,
    addServeCommand,
    addLlmCommand,
    addNewCommand,
    addPluginCommands,
    addOntologyCommand,
    addLevelCommand,
  ]
) {
  addCommand(program);
}

try {
  await program.parseAsync(Deno.args, { from: "user" });
} catch (error) {
  if (error instanceof CommanderError) Deno.exit(error.exitCode === 0 ? 0 : BAD_INPUT);
  if (!(error instanceof Error) || !(error instanceof InputError || error.name === "GuestFailure")) throw error;
  console.error("%s", harmlessText(error.message));
  Deno.exit(error instanceof InputError ? BAD_INPUT : FAILED);
}
