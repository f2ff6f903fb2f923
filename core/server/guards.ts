import { timingSafeEqual } from "node:crypto";
import { isIP } from "node:net";
import type { MiddlewareHandler } from "hono";
import type { Access } from "../wire/viewer_messages.ts";

const TOKEN_BYTES = 24;

export type Tokens = Readonly<Record<Access, string>>;

/** What the routes behind `requireToken` know of a request. */
export interface Guarded {
  Variables: { access: Access };
}

export function newTokens(): Tokens {
  const token = (): string => crypto.getRandomValues(new Uint8Array(TOKEN_BYTES)).toHex();
  return { edit: token(), view: token() };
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
    const given = context.req.query("token") ?? "";
    const access = (["edit", "view"] as const).find((access) => sameSecret(given, tokens[access]));
    if (!access) return context.text("The token is missing or wrong. Open the link that `incarna serve` printed.", 401);
    context.set("access", access);
    await next();
  };
}

function sameSecret(given: string, secret: string): boolean {
  const [a, b] = [given, secret].map((text) => new TextEncoder().encode(text));
  return a.length === b.length && timingSafeEqual(a, b);
}
