import { homedir, tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { isFile, isWithin, realPath } from "../paths.ts";

const MARKERS = ["deno.json", "deno.jsonc", "package.json", "plugin.json", "incarna.lock"];
const SHARED_IN_HOME = ["Downloads", "Desktop", "Documents", "OneDrive", "OneDrive/Desktop", "OneDrive/Documents"];

export interface Project {
  /** A real path. */
  folder: string;
  /** The script lies directly in a folder like Downloads, among files that have nothing to do with it. */
  shared: boolean;
}

/**
 * The nearest folder upward with a configuration file, or else the script's own. The search never enters a folder
 * that collects unrelated things, where a stray package.json would hand all of them to the script.
 */
export function findProject(scriptFolder: string): Project {
  const real = (path: string) => realPath(path) ?? path;
  const home = real(homedir());
  const collections = [tmpdir(), "/tmp", "/var/tmp", ...SHARED_IN_HOME.map((name) => join(home, name))].map(real);
  const isShared = (folder: string) =>
    folder === dirname(folder) || isWithin(folder, home) || collections.includes(folder);

  for (let folder = scriptFolder; !isShared(folder); folder = dirname(folder)) {
    if (MARKERS.some((marker) => isFile(join(folder, marker)))) return { folder, shared: false };
    // What lies in a hidden folder or in node_modules is not part of the project around it.
    if (basename(folder).startsWith(".") || basename(dirname(folder)) === "node_modules") break;
  }
  return { folder: scriptFolder, shared: isShared(scriptFolder) };
}
