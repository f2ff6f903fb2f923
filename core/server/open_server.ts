import type { Hono } from "hono";
import { DataFolder } from "../collab/data_folder.ts";
import { Documents } from "../collab/documents.ts";
import type { Run } from "../engine/run.ts";
import { OutsideMinds } from "../outside/server/outside_minds.ts";
import type { ServedWorld } from "../outside/server/served_world.ts";
import { createApp } from "./app.ts";
import { Broadcaster } from "./broadcaster.ts";
import { bundleViewer } from "./bundle_viewer.ts";
import { type Guarded, Guards } from "./guards.ts";
import { LiveWorld, type LiveWorldOptions } from "./live_world.ts";
import { Sockets } from "./sockets.ts";
import { keptTokens, type Tokens } from "./tokens.ts";

export interface ServerOptions extends LiveWorldOptions {
  /** The folder in which edits and tokens are kept. Without one, they end with the server. */
  data?: string;
  /** Each run holds its first tick until outside minds have claimed these bodies. */
  waitFor?: readonly string[];
  /** Starts minds that run elsewhere. What it returns is disposed of when the server closes. */
  hostMinds?(world: ServedWorld, minds: OutsideMinds): Promise<AsyncDisposable>;
}

export interface Server {
  app: Hono<Guarded>;
  tokens: Tokens;
  run(): Run;
  close(): Promise<void>;
}

/** Starts a world running in real time, with the routes that show it. It listens on no port. */
export async function openServer(options: ServerOptions, hostNames: readonly string[]): Promise<Server> {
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
  opened.use(await options.hostMinds?.(world, minds));
  const sockets = opened.adopt(new Sockets(), (sockets) => sockets.close());
  const guards = opened.adopt(new Guards(tokens, hostNames), (guards) => guards.close());
  const app = createApp({ world, broadcaster, documents, minds, sockets, viewer, tokens, guards });

  const parts = opened.move();
  let closing: Promise<void> | undefined;
  return { app, tokens, run: () => world.run, close: () => closing ??= parts.disposeAsync() };
}
