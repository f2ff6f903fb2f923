import { type Command, InvalidArgumentError, Option } from "commander";
import { bundledScenarios } from "../../host/bundled_scenarios.ts";
import type { HostOptions } from "../../host/start_run.ts";
import type { Grants } from "../../sandbox/grants.ts";
import { addLevelSettings, type LevelFlags, toLevelSettings } from "./level_options.ts";
import { userFolder, userPath } from "../user_path.ts";

/** The flags that `run`, `serve` and `sweep` share. */
export interface ScenarioFlags extends LevelFlags, GrantFlags {
  level?: string;
  seed?: number;
  set?: [string, string][];
  isolate?: "all";
  json?: boolean;
}

export interface GrantFlags {
  allowRead?: string[];
  allowNet?: string[];
}

export function addScenarioOptions(command: Command, { seed = true } = {}): Command {
  command.argument("<scenario>", `a script, or one of: ${bundledScenarios().join(", ")}`);
  if (seed) {
    command.option("--seed <n>", "the seed of all randomness (default: 1)", wholeNumber(Number.MAX_SAFE_INTEGER));
  }
  command
    .option("--set <name=value>", "set one of the scenario's parameters; may be repeated", collect(assignment))
    .addOption(new Option("--isolate <what>", "sandbox the bundled plugins too").choices(["all"]));
  addGrantOptions(command)
    .option("--json", "print only JSON on standard output")
    .option("--level <file>", "run on this .map, .wkt, .gltf or .glb, in place of any level that the script loads");
  return addLevelSettings(command);
}

export function addGrantOptions(command: Command): Command {
  return command
    .option("--allow-read <path>", "let the script read this file or folder; may be repeated", collect(String))
    .option("--allow-net <host>", "let the script fetch from this host or host:port; may be repeated", collect(String));
}

export function toGrants({ allowRead = [], allowNet = [] }: GrantFlags): Grants {
  return { read: allowRead.map(userPath), net: allowNet };
}

export function toRunOptions(flags: ScenarioFlags): HostOptions {
  const { seed, set = [], isolate, level } = flags;
  const levelSettings = toLevelSettings(flags);
  const grants = toGrants(flags);
  return { seed, params: Object.fromEntries(set), isolate, grants, level, levelSettings, from: userFolder() };
}

export function wholeNumber(most: number, least = 0): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

export function simulatedSeconds(text: string): number {
  if (text.trim() !== "" && Number.isFinite(Number(text)) && Number(text) >= 0) return Number(text);
  throw new InvalidArgumentError("It must be a number of seconds, such as 90.");
}

export function realSeconds(most: number): (text: string) => number {
  return (text) => {
    if (Number(text) > 0 && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a number of seconds above 0 and at most ${most}.`);
  };
}

export function collect<T>(parse: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

export function assignment(text: string): [string, string] {
  const equals = text.indexOf("=");
  if (equals < 1) throw new InvalidArgumentError("Write it as name=value.");
  return [text.slice(0, equals), text.slice(equals + 1)];
}
