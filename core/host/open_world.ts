import type { Hono } from "hono";
import { InputError } from "../basics/input_error.ts";
import { show } from "../basics/json.ts";
import { link, LOOPBACK_NAMES } from "../server/addresses.ts";
import { hostOptions, type RunOptions } from "./public_options.ts";
import { RunHandle } from "./run_handle.ts";
import { startRun } from "./start_run.ts";

export interface WorldOptions extends RunOptions {
  /** The folder in which edits and tokens are kept. Without one, they end with the world. */
  data?: string;
  /** The host names to answer to, beside loopback's. "*" stands for any IP address. */
  hosts?: readonly string[];
  /** Each run holds its first tick until outside minds have claimed these bodies. */
  waitFor?: readonly string[];
  /** Told of reloads, and of what went wrong with them or with saving. */
  onNotice?(text: string): void;
}

/** A scenario that is running in real time, to be mounted in a hono app. */
export interface OpenWorld {
  /** The viewer, the API and the sockets, each behind its guard. It leaves every other path alone. */
  readonly app: Hono;
  /** The current run, which a restart or a save replaces. The world steps it and closes it. */
  readonly run: RunHandle;
  /** The viewer's links, given the address at which `app` is mounted. */
  links(base: string | URL): { edit: string; view: string };
  /** Stops the world, closes its sockets and saves its edits. Its routes then answer 503. */
  close(): Promise<void>;
}

/** Starts a scenario (a path, a file URL or a bundled name) as `incarna serve` does, but listens on no port. */
export async function openWorld(scenario: string | URL, options: WorldOptions = {}): Promise<OpenWorld> {
  // A program that only runs scenarios need not wait for the server's libraries.
  const { openServer } = await import("../server/open_server.ts");
  const { data, hosts = [], waitFor, onNotice, ...runOptions } = hostOptions(options);
  const { app, tokens, run, close } = await openServer({
    data,
    waitFor,
    onNotice,
    async load(level, seed = options.seed) {
      const run = await startRun(scenario, { ...runOptions, seed, ...level && { level } });
      return { run, files: run.files };
    },
  }, [...LOOPBACK_NAMES, ...hosts]);
  return {
    app: app as unknown as Hono,
    get run(): RunHandle {
      return new RunHandle(run());
    },
    links(base) {
      if (!/^https?:$/.test(URL.parse(base)?.protocol ?? "")) {
        throw new InputError(
          `The base must be a whole address, such as "http://localhost:8000/sim", not ${show(base)}.`,
        );
      }
      return { edit: link(base, tokens.edit), view: link(base, tokens.view) };
    },
    close,
  };
}
