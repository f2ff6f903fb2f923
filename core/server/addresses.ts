import { hostname, networkInterfaces } from "node:os";

const EVERY_INTERFACE = ["0.0.0.0", "::"];
export const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "::1"];

/** The names by which a server bound to `host` may be asked for. "*" stands for any IP address. */
export function hostNames(host: string): string[] {
  return [...LOOPBACK_NAMES, ...EVERY_INTERFACE.includes(host) ? ["*", hostname(), `${hostname()}.local`] : [host]];
}

/** The viewer's address, for a server that is reached at `base`. */
export function link(base: string | URL, token: string): string {
  const { origin, pathname } = new URL(base);
  return `${origin}${pathname.replace(/\/$/, "")}/?token=${token}`;
}

/** For a server on every interface, this is an address that other machines can use. */
export function originOf(host: string, port: number): string {
  const name = EVERY_INTERFACE.includes(host) ? outsideAddress() : host;
  return `http://${name.includes(":") ? `[${name}]` : name}:${port}`;
}

function outsideAddress(): string {
  const addresses = Object.values(networkInterfaces()).flat();
  return addresses.find((address) => address?.family === "IPv4" && !address.internal)?.address ?? "localhost";
}
