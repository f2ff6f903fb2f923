import { isIP } from "node:net";
import type { MiddlewareHandler } from "hono";
import type { Access } from "../wire/viewer_messages.ts";
import { accessOf, type Tokens } from "./tokens.ts";

/** What the routes behind `requireToken` know of a request. */
export interface Guarded {
  Variables: { access: Access };
}

/**
 * Refuses a Host that could be someone else's name pointed at this machine, as in DNS rebinding.
 * The port is left free, so that tunnels work.
 */
export function requireHost(names: readonly string[]): MiddlewareHandler {
  const allowed = new Set(names.map((name) => name.toLowerCase()));
  return async (context, next) => {
    const name = new URL(context.req.url).hostname.replace(/^\[|\]$/g, "");
    if (!allowed.has(name) && !(allowed.has("*") && isIP(name))) {
      return context.text("This server does not answer to that host name.", 403);
    }
    await next();
  };
}

/** Refuses requests and WebSockets from other sites' pages. Programs that are not browsers send no Origin. */
export const requireOwnOrigin: MiddlewareHandler = async (context, next) => {
  const origin = context.req.header("origin");
  if (origin !== undefined && URL.parse(origin)?.host !== new URL(context.req.url).host) {
    return context.text("This server does not answer other sites' pages.", 403);
  }
  await next();
};

export function requireToken(tokens: Tokens): MiddlewareHandler<Guarded> {
  return async (context, next) => {
    const access = accessOf(context.req.query("token") ?? "", tokens);
    if (!access) return context.text("The token is missing or wrong. Open the link that `incarna serve` printed.", 401);
    context.set("access", access);
    await next();
  };
}

/** A player knows only what one body perceives, so whatever tells of the whole world is closed to one. */
export const refusePlayers: MiddlewareHandler<Guarded> = async (context, next) => {
  if (typeof context.get("access") !== "string") return context.text("A player link can only play.", 403);
  await next();
};

export const requireEditor: MiddlewareHandler<Guarded> = async (context, next) => {
  if (context.get("access") !== "edit") return context.text("This needs the edit link.", 403);
  await next();
};
