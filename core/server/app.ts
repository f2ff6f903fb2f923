import { Hono } from "hono";
import { POSE_SOCKET, WORLD_SOCKET } from "../wire/viewer_messages.ts";
import type { Broadcaster } from "./broadcaster.ts";
import type { ViewerFiles } from "./bundle_viewer.ts";
import { type Guarded, requireHost, requireOwnOrigin, requireToken, type Tokens } from "./guards.ts";
import type { LiveWorld } from "./live_world.ts";
import { CONTENT_POLICY, page } from "./page.ts";
import type { Sockets } from "./sockets.ts";

const SAFE_HEADERS = {
  "content-security-policy": CONTENT_POLICY,
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
  // Every address holds a token, which must reach neither another site nor a cache.
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
};
const SWITCHING_PROTOCOLS = 101;

export interface AppParts {
  world: LiveWorld;
  broadcaster: Broadcaster;
  sockets: Sockets;
  viewer: ViewerFiles;
  tokens: Tokens;
  /** The host names to answer to. "*" stands for any IP address. */
  hostNames: readonly string[];
}

/** The routes and their guards. It listens on no port. */
export function createApp({ world, broadcaster, sockets, viewer, tokens, hostNames }: AppParts): Hono<Guarded> {
  const app = new Hono<Guarded>();
  app.use(async (context, next) => {
    await next();
    if (context.res.status === SWITCHING_PROTOCOLS) return;
    for (const [name, value] of Object.entries(SAFE_HEADERS)) context.res.headers.set(name, value);
  });
  app.use(requireHost(hostNames), requireOwnOrigin, requireToken(tokens));

  app.get("/", (context) => context.html(page(tokens[context.get("access")])));
  app.get("/viewer.js", (context) => context.body(viewer.script, 200, typed("text/javascript")));
  app.get("/viewer.css", (context) => context.body(viewer.styles, 200, typed("text/css")));
  app.get("/api/world", () => Response.json({ time: world.run.time, entities: [...world.run.store.entities()] }));
  app.get(WORLD_SOCKET, (context) => {
    const access = context.get("access");
    return sockets.accept(context.req.raw, (outlet) => broadcaster.joinWorld(outlet, access));
  });
  app.get(POSE_SOCKET, (context) => sockets.accept(context.req.raw, (outlet) => broadcaster.joinPoses(outlet)));
  return app;
}

function typed(type: string): Record<string, string> {
  return { "content-type": `${type}; charset=utf-8` };
}
