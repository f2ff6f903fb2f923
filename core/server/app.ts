import { Hono } from "hono";
import type { Documents } from "../collab/documents.ts";
import { InputError } from "../basics/input_error.ts";
import type { OutsideMinds } from "../outside/server/outside_minds.ts";
import { EXPORT_PATH, LEVEL_PATH, LINKS_PATH, ROOMS_PATH, SYNC_PATH } from "../wire/documents.ts";
import { MAX_MIND_MESSAGE_CHARACTERS, MIND_SOCKET } from "../wire/outside.ts";
import { POSE_SOCKET, WORLD_SOCKET } from "../wire/viewer_messages.ts";
import type { Broadcaster } from "./broadcaster.ts";
import type { ViewerFiles } from "./bundle_viewer.ts";
import { type Guarded, refusePlayers, requireEditor, requireHost, requireOwnOrigin, requireToken } from "./guards.ts";
import type { LiveWorld } from "./live_world.ts";
import { CONTENT_POLICY, page } from "./page.ts";
import { readLevel, readPlayer } from "./read_request.ts";
import type { Sockets } from "./sockets.ts";
import { playerToken, type Tokens } from "./tokens.ts";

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
  documents: Documents;
  minds: OutsideMinds;
  sockets: Sockets;
  viewer: ViewerFiles;
  tokens: Tokens;
  /** The host names to answer to. "*" stands for any IP address. */
  hostNames: readonly string[];
}

/** The routes and their guards. It listens on no port. */
export function createApp(parts: AppParts): Hono<Guarded> {
  const { world, broadcaster, documents, minds, sockets, viewer, tokens, hostNames } = parts;
  const app = new Hono<Guarded>();
  app.onError((error, context) => {
    if (error instanceof InputError || error.name === "GuestFailure") return context.text(error.message, 400);
    console.error(error);
    return context.text("The server failed. Its terminal says why.", 500);
  });
  app.use(async (context, next) => {
    await next();
    if (context.res.status === SWITCHING_PROTOCOLS) return;
    for (const [name, value] of Object.entries(SAFE_HEADERS)) context.res.headers.set(name, value);
  });
  app.use(requireHost(hostNames), requireOwnOrigin, requireToken(tokens));

  app.get("/", (context) => context.html(page(context.req.query("token")!)));
  app.get("/viewer.js", (context) => context.body(viewer.script, 200, typed("text/javascript")));
  app.get("/viewer.css", (context) => context.body(viewer.styles, 200, typed("text/css")));
  app.get(WORLD_SOCKET, (context) => {
    const access = context.get("access");
    return sockets.accept(context.req.raw, (outlet) => broadcaster.joinWorld(outlet, access));
  });
  app.get(POSE_SOCKET, (context) => {
    const access = context.get("access");
    return sockets.accept(context.req.raw, (outlet) => broadcaster.joinPoses(outlet, access));
  });
  app.get(MIND_SOCKET, (context) => {
    const access = context.get("access");
    if (access === "view") return context.text("A mind needs the edit link or a player's link.", 403);
    return sockets.accept(context.req.raw, (socket) => minds.join(socket, access), MAX_MIND_MESSAGE_CHARACTERS);
  });

  app.use(refusePlayers);
  app.get("/api/world", () => {
    return Response.json({ time: world.run.time, rooms: documents.rooms, entities: [...world.run.store.entities()] });
  });
  app.get(ROOMS_PATH, () => Response.json(documents.rooms));
  app.get(EXPORT_PATH, (context) => context.body(documents.export(), 200, typed("application/json")));
  app.get(`${SYNC_PATH}/:room`, (context) => {
    const [room, canWrite] = [context.req.param("room"), context.get("access") === "edit"];
    return sockets.acceptSync(context.req.raw, (socket) => documents.join(room, socket, canWrite));
  });

  app.get(LINKS_PATH, requireEditor, ({ req }) => {
    return Response.json({ edit: linkFor(req.url, tokens.edit), view: linkFor(req.url, tokens.view) });
  });
  app.post("/api/players", requireEditor, async ({ req }) => {
    return Response.json({ url: linkFor(req.url, playerToken(await readPlayer(req.raw, world.run), tokens)) });
  });
  app.on(["PUT", "DELETE"], LEVEL_PATH, requireEditor, async (context) => {
    await world.useLevel(context.req.method === "PUT" ? await readLevel(context.req.raw) : undefined);
    return context.body(null, 204);
  });
  return app;
}

/** Under the name by which the asker reached this server, which may be a tunnel's. */
function linkFor(asked: string, token: string): string {
  return `${new URL(asked).origin}/?token=${token}`;
}

function typed(type: string): Record<string, string> {
  return { "content-type": `${type}; charset=utf-8` };
}
