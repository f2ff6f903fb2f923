// The composition root: the one place that joins the engine, the sandbox and the bundled plugins.
import { fileURLToPath } from "node:url";
import * as bundledConcepts from "../../ontologies/mod.ts";
import bundledPlugins from "../../plugins/mod.ts";
import type { Engine } from "../engine/engine.ts";
import { startEngine } from "../engine/start.ts";
import type { Concept } from "../ontology/concept.ts";
import type { Grants } from "../sandbox/grants.ts";
import type { Limits } from "../sandbox/limits.ts";
import type { LogLine } from "../sandbox/protocol.ts";
import type { TraceRecord } from "../wire/report.ts";
import { findScenario } from "./bundled_scenarios.ts";
import { inHostGuest } from "./in_host_guest.ts";
import { type LevelChoice, levelFiles } from "./level_files.ts";
import { type SandboxedGuest, sandboxedGuest } from "./sandboxed_guest.ts";

const BUNDLED_PLUGINS = fileURLToPath(new URL("../../plugins/mod.ts", import.meta.url));

export const DEFAULT_SEED = 1;

export interface RunOptions extends LevelChoice {
  seed?: number;
  /** Text is read as the type that the parameter has, so `"3"` serves for 3. */
  params?: Readonly<Record<string, unknown>>;
  /** Sandbox the bundled plugins as well. The run is the same, only slower. */
  isolate?: "all";
  /** What the script may read and fetch. By default, nothing. */
  grants?: Grants;
  limits?: Partial<Limits>;
  /** What a relative path starts from. By default, the working directory. */
  from?: string;
  /** Gets what the script logs, labelled with the agent's id or the script's name. By default it goes to stderr. */
  onLog?(line: Required<LogLine>): void;
  onTrace?(record: TraceRecord): void;
}

/** A run that has been set up. `files` are those of the script and its levels, for reloading it when they change. */
export type StartedRun = Engine & { files: string[] };

/**
 * Loads a scenario (a path, a file URL or a bundled name) into a sandbox and sets it up. Close the run when done.
 * A mistake in the script rejects with an InputError, and a crash with a GuestFailure.
 */
export async function startRun(scenario: string | URL, options: RunOptions = {}): Promise<StartedRun> {
  const { seed = DEFAULT_SEED, params = {}, grants, limits, onTrace, onLog = logToStderr } = options;
  const guests: SandboxedGuest[] = [];
  const launch = async (entry: string, grants?: Grants): Promise<SandboxedGuest> => {
    const guest: SandboxedGuest = await sandboxedGuest(entry, {
      grants,
      limits,
      onLog: (line) => onLog({ ...line, label: line.label ?? guest.name }),
    });
    guests.push(guest);
    return guest;
  };

  try {
    const entry = findScenario(scenario, options.from ?? Deno.cwd());
    const script = await launch(entry, grants);
    const isolated = options.isolate === "all" ? await launch(BUNDLED_PLUGINS) : undefined;
    const engine = await startEngine({
      concepts: Object.values<unknown>(bundledConcepts).filter((item) => !Array.isArray(item)) as Concept[],
      script,
      plugins: (store) => [isolated ?? inHostGuest("bundled plugins", bundledPlugins, store)],
      levels: levelFiles(entry, options, script.files),
      warn: (text) => onLog({ level: "warn", label: "warning", text }),
    }, { seed, params, onTrace });
    return Object.assign(engine, { files: script.files });
  } catch (error) {
    await Promise.all(guests.map((guest) => guest.close()));
    throw guests.length > 0 ? Object.assign(error as Error, { files: guests[0].files }) : error;
  }
}

function logToStderr({ label, text }: Required<LogLine>): void {
  console.error("%s", text.split("\n").map((line) => `[${label}] ${line}`).join("\n"));
}
