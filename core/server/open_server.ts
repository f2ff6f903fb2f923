import type { Hono } from "hono";
import type { Run } from "../engine/run.ts";
import type { Recording } from "../recording/recording.ts";
import { createApp } from "./http/app.ts";
import { Broadcaster } from "./viewers/broadcaster.ts";
import { bundleViewer } from "./bundle_viewer.ts";
import { type Guarded, Guards } from "./http/guards.ts";
import { Layers } from "./layers/layers.ts";
import { LiveSession, type SessionOptions } from "./layers/live_session.ts";
import { openFolder } from "./open_folder.ts";
import { Sockets } from "./http/sockets.ts";
import { keptTokens, type Tokens } from "./http/tokens.ts";

export interface ServerOptions extends SessionOptions {
  /** The folder in which edits and tokens are kept. Without one, they end with the server. */
  data?: string;
  /** It is shown in place of a live world, and `load` is never called. The server closes it. */
  opened?: Recording;
}

export interface Server {
  app: Hono<Guarded>;
  tokens: Tokens;
  /** That of the topmost live world. */
  run(): Run;
  close(): Promise<void>;
}

/** Starts a world running in real time, or opens a recording, with the routes that show it. It listens on no port. */
export async function openServer(options: ServerOptions, hostNames: readonly string[]): Promise<Server> {
  await using opened = new AsyncDisposableStack();
  const folder = openFolder(opened, options.data);
  const tokens = await keptTokens(folder);
  const viewer = await bundleViewer();
  const first = options.opened ?? await LiveSession.open(options, { kind: "live", from: 0 }, folder);
  const layers = opened.adopt(new Layers(first, options.recordings, options.onNotice), (layers) => layers.close());
  const broadcaster = opened.adopt(new Broadcaster(layers), (broadcaster) => broadcaster.close());
  const sockets = opened.adopt(new Sockets(), (sockets) => sockets.close());
  const guards = opened.adopt(new Guards(tokens, hostNames), (guards) => guards.close());
  const app = createApp({ layers, broadcaster, sockets, viewer, tokens, guards });

  const parts = opened.move();
  let closing: Promise<void> | undefined;
  return { app, tokens, run: () => layers.live().subject, close: () => closing ??= parts.disposeAsync() };
}
