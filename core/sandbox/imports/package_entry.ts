import { asTable, type Manifest } from "./manifest.ts";

/** The sandbox has no Node built-ins, so a package's browser build is the one that can work. */
const CONDITIONS = ["worker", "browser", "module", "default"];

export type ImportStyle = "import" | "require";

/** The relative path that a package offers as `subpath` ("." or "./name"), if it offers one. */
export function packageEntry(manifest: Manifest, subpath: string, style: ImportStyle): string | undefined {
  const { exports, browser, module, main } = manifest;
  if (exports === undefined || exports === null) {
    if (subpath !== ".") return subpath;
    const entries = style === "import" ? [browser, module, main] : [browser, main, module];
    return entries.find((entry) => typeof entry === "string") ?? "index.js";
  }
  const bySubpath = Object.keys(asTable(exports)).some((key) => key.startsWith("."));
  return lookUp(bySubpath ? asTable(exports) : { ".": exports }, subpath, style);
}

/** Looks `key` up in an `exports` or `imports` table, where the longest matching `*` pattern wins. */
export function lookUp(table: Manifest, key: string, style: ImportStyle): string | undefined {
  if (Object.hasOwn(table, key)) return chooseTarget(table[key], style);
  const patterns = Object.keys(table).filter((pattern) => pattern.includes("*"));
  for (const pattern of patterns.sort((a, b) => b.indexOf("*") - a.indexOf("*") || b.length - a.length)) {
    const [before, after] = pattern.split("*");
    if (key.length < pattern.length || !key.startsWith(before) || !key.endsWith(after)) continue;
    return chooseTarget(table[pattern], style)?.replaceAll(
      "*",
      () => key.slice(before.length, key.length - after.length),
    );
  }
}

function chooseTarget(target: unknown, style: ImportStyle): string | undefined {
  if (typeof target === "string") return target;
  for (const [condition, choice] of Object.entries(asTable(target))) {
    const applies = Array.isArray(target) || condition === style || CONDITIONS.includes(condition);
    const chosen = applies ? chooseTarget(choice, style) : undefined;
    if (chosen !== undefined) return chosen;
  }
}
