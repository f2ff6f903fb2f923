// A script is not told where it lies, so that it runs alike everywhere and its bundle names no place on the machine.
import { fileURLToPath } from "node:url";

/** A URL loses each ".." that would climb above its root, so this is how far `new URL("../…", …)` can reach. */
const FOLDERS_ABOVE = 12;
const NAMELESS = "-/";
const ROOT = "file:///";

/** The value of `import.meta.url` in a script with this file name. */
export function scriptUrl(name: string): string {
  return ROOT + NAMELESS.repeat(FOLDERS_ABOVE) + encodeURIComponent(name);
}

/** The path, from the script's folder, that a URL made from `scriptUrl` means. Any other path is left as it is. */
export function pathFromScript(asked: string): string {
  const [, isUrl, folders, rest] = asked.match(/^(file:\/\/)?\/((?:-\/)+)(.*)$/s) ?? [];
  if (folders === undefined) return asked.startsWith("file:") ? fileURLToPath(asked) : asked;
  const climbed = Math.max(0, FOLDERS_ABOVE - folders.length / NAMELESS.length);
  return "../".repeat(climbed) + (isUrl ? decodeURIComponent(rest) : rest);
}
