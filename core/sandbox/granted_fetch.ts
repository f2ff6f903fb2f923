import { boundedBody, type Bounds } from "./bounded_body.ts";
import type { FetchAnswer, FetchAsk } from "./protocol.ts";

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const DEFAULT_PORTS: Record<string, string | undefined> = { "http:": "80", "https:": "443" };
const CREDENTIAL_HEADERS = ["authorization", "cookie"];

/** With these a script could address another site behind the granted one, or break up the request's framing. */
const TRANSPORT_HEADERS = ["host", "connection", "upgrade", "content-length", "transfer-encoding"];

/** Fetches for a script. Redirects are followed here, so that every address on the way is checked. */
export async function grantedFetch(ask: FetchAsk, granted: string[], bounds: Bounds): Promise<FetchAnswer> {
  let url = new URL(ask.url);
  let method = ask.method;
  let body = ask.body === undefined ? undefined : Uint8Array.fromBase64(ask.body);
  const headers = new Headers(ask.headers);
  for (const name of TRANSPORT_HEADERS) headers.delete(name);

  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    checkGranted(url, granted);
    const response = await fetch(url, { method, headers, body, redirect: "manual", signal: bounds.signal });
    const { status, statusText } = response;
    const location = response.headers.get("location");
    if (location === null || !REDIRECTS.includes(status) || ask.redirect === "manual") {
      const head = { url: url.href, redirected: redirects > 0, status, statusText, headers: [...response.headers] };
      return { ...head, body: await boundedBody(response.body, url.href, bounds) };
    }

    await response.body?.cancel();
    if (ask.redirect === "error") throw new TypeError(`${url.href} redirects, and the request forbade that`);
    const next = new URL(location, url);
    if (next.origin !== url.origin) CREDENTIAL_HEADERS.forEach((name) => headers.delete(name));
    if (status === 303 ? method !== "HEAD" : status <= 302 && method === "POST") {
      [method, body] = ["GET", undefined];
      headers.delete("content-type");
    }
    url = next;
  }
  throw new TypeError(`${ask.url} redirects more than ${MAX_REDIRECTS} times`);
}

function checkGranted(url: URL, granted: string[]): void {
  const defaultPort = DEFAULT_PORTS[url.protocol];
  if (defaultPort === undefined) {
    throw new Deno.errors.NotCapable(
      `Only http and https can be fetched, not ${url.protocol}. For a file, use Deno.readFile and --allow-read`,
    );
  }
  const port = url.port || defaultPort;
  const covers = (grant: string) => {
    const [, host, grantedPort = port] = grant.match(/^(.*?)(?::(\d+))?$/s)!;
    return URL.parse(`http://${host}`)?.href === `http://${url.hostname}/` && Number(grantedPort) === Number(port);
  };
  if (granted.some(covers)) return;
  throw new Deno.errors.NotCapable(
    `Fetching ${url.href} is not allowed. To grant it, run with --allow-net ${url.host}`,
  );
}
