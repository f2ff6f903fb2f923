import { DataFolder } from "../collab/data_folder.ts";
import { Documents } from "../collab/documents.ts";
import { InputError } from "../basics/input_error.ts";
import { OutsideMinds } from "../outside/server/outside_minds.ts";
import { hostNames, link } from "./addresses.ts";
import { createApp } from "./app.ts";
import { Broadcaster } from "./broadcaster.ts";
import { bundleViewer } from "./bundle_viewer.ts";
import { LiveWorld, type LiveWorldOptions } from "./live_world.ts";
import { Sockets } from "./sockets.ts";
import { keptTokens } from "./tokens.ts";

export const DEFAULT_HOST = "127.0.0.1";
export const DEFAULT_PORT = 4620;
const MAX_PORT = 65_535;

export interface ServeOptions extends LiveWorldOptions {
  host?: string;
  /** 0 picks a free one. */
  port?: number;
  /** The folder in which edits and tokens are kept. Without one, they end with the server. */
  data?: string;
  /** Each run holds its first tick until outside minds have claimed these bodies. */
  waitFor?: readonly string[];
}

export interface Served {
  /** The viewer, with the controls. */
  edit: string;
  /** The viewer, for watching only. */
  view: string;
  close(): Promise<void>;
}

/** Runs a scenario in real time and shows it to browsers. */
export async function serve(options: ServeOptions): Promise<Served> {
  const { host = DEFAULT_HOST, port = DEFAULT_PORT } = options;
  if (!Number.isInteger(port) || port < 0 || port > MAX_PORT) {
    throw new InputError(`The port must be a whole number from 0 to ${MAX_PORT}, not ${port}.`);
  }
  await using opened = new AsyncDisposableStack();
  const data = options.data ??
    opened.adopt(Deno.makeTempDirSync({ prefix: "incarna-" }), (path) => Deno.remove(path, { recursive: true }));
  const folder = opened.adopt(new DataFolder(data), (folder) => folder.close());
  const notify = (text: string): void => options.onNotice?.(text);
  const tokens = await keptTokens(folder);
  const documents = opened.adopt(await Documents.open(folder, notify), (documents) => documents.close());
  folder.damage.forEach(notify);

  const viewer = await bundleViewer();
  const world = opened.adopt(await LiveWorld.start(options, documents), (world) => world.close());
  const broadcaster = opened.adopt(new Broadcaster(world), (broadcaster) => broadcaster.close());
  const minds = opened.adopt(new OutsideMinds(world, options.waitFor), (minds) => minds.close());
  const sockets = new Sockets();
  const app = createApp({ world, broadcaster, documents, minds, sockets, viewer, tokens, hostNames: hostNames(host) });

  // Aborting drops connections at once, where a graceful shutdown would wait for a client that never reads.
  const abort = new AbortController();
  let server: Deno.HttpServer<Deno.NetAddr>;
  try {
    server = Deno.serve({ hostname: host, port, signal: abort.signal, onListen() {} }, (request) => app.fetch(request));
  } catch (error) {
    throw listenError(error as Error, host, port);
  }

  const parts = opened.move();
  let closing: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    sockets.close();
    await parts.disposeAsync();
    abort.abort();
    await server.finished;
  };
  return {
    edit: link(host, server.addr.port, tokens.edit),
    view: link(host, server.addr.port, tokens.view),
    close: () => closing ??= close(),
  };
}

function listenError(error: Error, host: string, port: number): InputError {
  return new InputError(
    error instanceof Deno.errors.AddrInUse
      ? `Port ${port} is already in use. Choose another with --port, or let --port 0 pick a free one.`
      : `Cannot listen on ${host}, port ${port}: ${error.message}`,
  );
}
