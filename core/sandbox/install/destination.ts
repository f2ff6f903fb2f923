import { basename, dirname, join } from "node:path";
import { realPath } from "../paths.ts";

/** Where an absolute path really leads, even if its end does not exist yet. */
export function destination(path: string): string {
  return realPath(path) ?? (dirname(path) === path ? path : join(destination(dirname(path)), basename(path)));
}
