import { type Command, InvalidArgumentError, Option } from "commander";
import { bundledScenarios } from "../host/bundled_scenarios.ts";
import type { RunOptions } from "../host/start_run.ts";
import { addLevelSettings, type LevelFlags, toLevelSettings } from "./level_options.ts";
import { userFolder, userPath } from "./user_path.ts";

/** The flags that `run` and `serve` share. */
export interface ScenarioFlags extends LevelFlags {
  level?: string;
  seed?: number;
  set?: [string, string][];
  isolate?: "all";
  allowRead?: string[];
  allowNet?: string[];
  json?: boolean;
}

export function addScenarioOptions(command: Command): Command {
  command
    .argument("<scenario>", `a script, or one of: ${bundledScenarios().join(", ")}`)
    .option("--seed <n>", "the seed of all randomness (default: 1)", wholeNumber(Number.MAX_SAFE_INTEGER))
    .option("--set <name=value>", "set one of the scenario's parameters; may be repeated", collect(assignment))
    .addOption(new Option("--isolate <what>", "sandbox the bundled plugins too").choices(["all"]))
    .option("--allow-read <path>", "let the script read this file or folder; may be repeated", collect(String))
    .option("--allow-net <host>", "let the script fetch from this host or host:port; may be repeated", collect(String))
    .option("--json", "print only JSON on standard output")
    .option("--level <file>", "run on this .map, .wkt, .gltf or .glb, in place of any level that the script loads");
  return addLevelSettings(command);
}

export function toRunOptions(flags: ScenarioFlags): RunOptions {
  const { seed, set = [], isolate, allowRead = [], allowNet = [], level } = flags;
  const levelSettings = toLevelSettings(flags);
  const grants = { read: allowRead.map(userPath), net: allowNet };
  return { seed, params: Object.fromEntries(set), isolate, grants, level, levelSettings, from: userFolder() };
}

export function wholeNumber(most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from 0 to ${most}.`);
  };
}

function collect<T>(parse: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

function assignment(text: string): [string, string] {
  const equals = text.indexOf("=");
  if (equals < 1) throw new InvalidArgumentError("Write it as name=value.");
  return [text.slice(0, equals), text.slice(equals + 1)];
}
