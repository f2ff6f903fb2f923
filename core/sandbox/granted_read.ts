import { dirname, relative, resolve } from "node:path";
import { boundedBody, type Bounds } from "./bounded_body.ts";
import { isFile, isWithin, realPath } from "./paths.ts";
import type { FileAnswer } from "./protocol.ts";
import { pathFromScript } from "./script_url.ts";

/**
 * Reads a file for a script, if its real path lies within a granted one. `folder` anchors the script's relative paths,
 * and `from` the one that a refusal advises.
 */
export async function grantedRead(
  pathOrUrl: string,
  folder: string,
  granted: string[],
  bounds: Bounds,
  from?: string,
): Promise<FileAnswer> {
  const asked = pathFromScript(pathOrUrl);
  const path = resolve(folder, asked);
  const realGrants = granted.flatMap((grant) => realPath(grant) ?? []);
  // The name is checked before the disk is touched, so that a refusal does not tell whether the file exists.
  if (![...granted, ...realGrants].some((grant) => isWithin(grant, path))) {
    const advised = from === undefined ? path : relative(from, path) || ".";
    const quoted = /\s/.test(advised) ? `"${advised}"` : advised;
    throw new Deno.errors.NotCapable(`Reading ${asked} is not allowed. To grant it, run with --allow-read ${quoted}`);
  }

  const real = realPath(path);
  const reached = real ?? nearestExisting(path, granted);
  if (reached !== undefined && !realGrants.some((grant) => isWithin(grant, reached))) {
    throw new Deno.errors.NotCapable(
      `Reading ${asked} is not allowed: a link leads out of the granted folder. Grant its target with --allow-read`,
    );
  }
  if (real === undefined) throw new Deno.errors.NotFound(`Cannot read ${asked}: there is no such file`);
  if (!isFile(real)) throw new TypeError(`Cannot read ${asked}: it is not a regular file`);
  // The system's message would tell the script where the file lies.
  const file = await Deno.open(real).catch((error: Error) => {
    throw Object.assign(error, { message: `Cannot read ${asked}: ${error.message.replace(/: open .*/s, "")}` });
  });
  return { body: await boundedBody(file.readable, asked, bounds) };
}

/** Where the existing part of a missing path really leads, unless the grant itself is what is missing. */
function nearestExisting(path: string, granted: string[]): string | undefined {
  for (let part = path; !granted.includes(part) && part !== dirname(part); part = dirname(part)) {
    const real = realPath(part);
    if (real !== undefined) return real;
  }
}
