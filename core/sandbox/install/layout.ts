// Where a project keeps what belongs to its plugins.
import { basename, dirname, join } from "node:path";

export const MANIFEST_FILE = "plugin.json";
export const LOCK_FILE = "incarna.lock";
/** Hidden, so no script can import from it. */
export const STORE_FOLDER = ".incarna";
export const MODULES_FOLDER = "incarna_plugins";
export const EXAMPLE_FILE = "example.ts";

export const PLUGIN_NAME = /^[a-z][a-z\d-]{0,63}$/;

export function installedFolder(project: string, name: string): string {
  return join(project, STORE_FOLDER, "plugins", name);
}

/** The typed module that scenarios import. Editors read this file; a run makes the same text afresh. */
export function moduleFile(project: string, name: string): string {
  return join(project, MODULES_FOLDER, `${name}.ts`);
}

/** The project that a folder is installed in, if it is an installed plugin's. */
export function installedIn(folder: string): string | undefined {
  const project = dirname(dirname(dirname(folder)));
  return installedFolder(project, basename(folder)) === folder ? project : undefined;
}
