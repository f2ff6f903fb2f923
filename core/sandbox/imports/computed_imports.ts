import { type Location, transform } from "esbuild";

/** Most files can be cleared without parsing. `require` can be spelt with escapes; the keyword `import` cannot. */
const COULD_HAVE_ONE = /\bimport\s*(?:[(/.]|<!--|-->)|require|\\u/;

/**
 * Finds an `import()` or `require()` whose path is not a literal. esbuild must never bundle one: it would take
 * `"../" + name` for a pattern and search the disk for matches without asking any plugin.
 */
export async function findComputedImport(source: string, loader: "ts" | "js"): Promise<Location | undefined> {
  if (!COULD_HAVE_ONE.test(source)) return undefined;
  const { warnings } = await transform(source, {
    loader,
    format: "esm",
    define: { "module.require": "require" },
    logOverride: { "unsupported-dynamic-import": "warning", "unsupported-require-call": "warning" },
    logLevel: "silent",
  });
  return warnings.find(({ text }) => text.endsWith("is not a string literal"))?.location ?? undefined;
}
