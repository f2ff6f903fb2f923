import type { Command } from "commander";

export function addLevelCommand(program: Command): void {
  program.command("level").description("measure a level file, and test routes on it");
}
