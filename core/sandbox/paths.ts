import { isAbsolute, relative, sep } from "node:path";

/** Whether `path` is `folder` or lies beneath it, going by the names alone. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** The path with symbolic links resolved, or undefined if nothing is there. */
export function realPath(path: string): string | undefined {
  try {
    return Deno.realPathSync(path);
  } catch {
    return undefined;
  }
}

/** False for folders, and for pipes and devices, which could block a reader for ever. */
export function isFile(path: string): boolean {
  try {
    return Deno.statSync(path).isFile;
  } catch {
    return false;
  }
}

/** A relative path as messages show it, with forward slashes on every system. */
export function shownPath(folder: string, path: string): string {
  return relative(folder, path).replaceAll(sep, "/");
}
