// The composition root: the one place that joins the engine, the sandbox and the bundled plugins.
import { fileURLToPath } from "node:url";
import bundledPlugins from "../../plugins/mod.ts";
import type { Engine } from "../engine/engine.ts";
import type { Guest } from "../engine/peer.ts";
import { startEngine } from "../engine/start.ts";
import type { Grants } from "../sandbox/grants.ts";
import type { Limits } from "../sandbox/limits.ts";
import type { LogLine } from "../sandbox/protocol.ts";
import type { TraceRecord } from "../wire/report.ts";
import { BUNDLED_CONCEPTS } from "./bundled_concepts.ts";
import { findScenario } from "./bundled_scenarios.ts";
import { inHostGuest } from "./in_host_guest.ts";
import { type LevelChoice, levelFiles } from "./level_files.ts";
import { pluginProjectOf, projectPlugins, refreshModule } from "./project_plugins.ts";
import { type SandboxedGuest, sandboxedGuest } from "./sandboxed_guest.ts";

const BUNDLED_PLUGINS = fileURLToPath(new URL("../../plugins/mod.ts", import.meta.url));

export const DEFAULT_SEED = 1;
/** Those of the bundled plugins, and the other sources that a fault or a trace can name. */
export const RESERVED_PLUGIN_NAMES = [...bundledPlugins.map(({ name }) => name), "scenario", "director", "engine"];

export interface RunOptions extends LevelChoice {
  seed?: number;
  /** Text is read as the type that the parameter has, so `"3"` serves for 3. `plugin.option` sets a plugin's. */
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
  /** Stands between the engine and the script, and between it and each installed plugin. */
  interpose?(guest: Guest): Guest;
}

/** A run that has been set up. `files` are those of the script, its levels and its linked plugins, for reloading. */
export type StartedRun = Engine & { files: string[] };

/**
 * Loads a scenario (a path, a file URL or a bundled name) into a sandbox and sets it up. Close the run when done.
 * A mistake in the script rejects with an InputError, and a crash with a GuestFailure.
 */
export async function startRun(scenario: string | URL, options: RunOptions = {}): Promise<StartedRun> {
  const {
    seed = DEFAULT_SEED,
    params = {},
    grants,
    limits,
    onTrace,
    onLog = logToStderr,
    interpose = (guest) => guest,
  } = options;
  const entry = findScenario(scenario, options.from ?? Deno.cwd());
  const project = pluginProjectOf(entry);
  const loader = projectPlugins({ project, seed, limits, onLog }, grants);
  let engine: Engine | undefined;
  const guests: SandboxedGuest[] = [];
  const launch = async (entry: string, grants?: Grants): Promise<SandboxedGuest> => {
    const guest: SandboxedGuest = await sandboxedGuest(entry, {
      grants,
      limits,
      onLog(line) {
        const labelled = { ...line, label: line.label ?? guest.name };
        engine?.noteLog(labelled);
        onLog(labelled);
      },
    }, async (name) => (await loader.load(name)).module);
    guests.push(guest);
    return guest;
  };

  try {
    const script = await launch(entry, grants);
    const isolated = options.isolate === "all" ? await launch(BUNDLED_PLUGINS) : undefined;
    for (const plugin of loader.inOrder()) refreshModule(project, plugin);
    engine = await startEngine({
      concepts: BUNDLED_CONCEPTS,
      script: interpose(script),
      installed: loader.inOrder().map(({ guest }) => interpose(guest)),
      plugins: (store) => [isolated ?? inHostGuest("bundled plugins", bundledPlugins, store)],
      levels: levelFiles(entry, options, script.files),
      warn: (text) => onLog({ level: "warn", label: "warning", text }),
    }, { seed, params, onTrace });
    return Object.assign(engine, { files: [...script.files, ...loader.files] });
  } catch (error) {
    await Promise.all([loader, ...guests].map((guest) => guest.close()));
    const files = [...guests[0]?.files ?? (error as { files?: string[] }).files ?? [], ...loader.files];
    throw files.length > 0 ? Object.assign(error as Error, { files }) : error;
  }
}

export function logToStderr({ label, text }: Required<LogLine>): void {
  console.error("%s", text.split("\n").map((line) => `[${label}] ${line}`).join("\n"));
}
