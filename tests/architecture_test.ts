import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { describe, it } from "#bdd";
import { CHECKOUT } from "./support/cli.ts";

const BASE = ["core/basics", "core/ontology", "core/wire"];
const PUBLIC_API = ["incarna", "incarna/concepts"];

/** What each folder may import from the project, beside itself. */
const MAY_IMPORT: Record<string, string[]> = {
  "core/basics": [],
  "core/ontology": ["core/basics"],
  "core/wire": ["core/basics", "core/ontology"],
  "core/world": BASE,
  "core/body": [...BASE, "core/world"],
  "core/mind": BASE,
  "core/sdk": [...BASE, "core/mind"],
  "core/engine": [...BASE, "core/world", "core/body"],
  "core/sandbox": BASE,
  "core/recording": [...BASE, "core/engine", "package.json"],
  "core/collab": [...BASE, "core/engine"],
  "core/outside": [...BASE, "core/engine", "core/mind"],
  "core/server": [...BASE, "core/world", "core/mind", "core/engine", "core/recording", "core/collab", "core/outside"],
  "web": BASE,
  "ontologies": ["incarna", "core/ontology/kernel"],
  "plugins": PUBLIC_API,
  "toolkit": [...PUBLIC_API, "node:async_hooks"],
  "scenarios": [...PUBLIC_API, "incarna/minds"],
  "examples": [...PUBLIC_API, "incarna/minds", "incarna/testing", "incarna/host", "hono"],
};

/** Each import of a folder's source files: a path within the project, or a bare name. */
function importsOf(folder: string) {
  const files = readdirSync(join(CHECKOUT, folder), { recursive: true, encoding: "utf8" }).filter((name) =>
    /\.tsx?$/.test(name)
  );
  return files.flatMap((name) => {
    const path = join(CHECKOUT, folder, name);
    const specifiers = readFileSync(path, "utf8").matchAll(
      /(?:^(?:import|export|\}) [^;"`]*?from |^import |await import\()"([^"]+)"/gm,
    );
    return [...specifiers].map(([, specifier]) => ({
      file: `${folder}/${name}`.replaceAll("\\", "/"),
      target: specifier.startsWith(".")
        ? relative(CHECKOUT, join(dirname(path), specifier)).replaceAll("\\", "/")
        : specifier,
      isLibrary: !specifier.startsWith(".") && !specifier.startsWith("incarna"),
    }));
  });
}

describe("imports", () => {
  for (const [folder, allowed] of Object.entries(MAY_IMPORT)) {
    it(`of ${folder} go only to ${allowed.join(", ") || "itself"}`, () => {
      const imports = importsOf(folder);
      const permitted = (target: string) =>
        allowed.includes(target) ||
        [folder, ...allowed].some((place) => place !== "incarna" && target.startsWith(`${place}/`));
      const librariesAllowed = !allowed.includes("incarna");
      assert.ok(imports.length > 0);
      assert.deepEqual(
        imports.filter(({ target, isLibrary }) => !(isLibrary && librariesAllowed) && !permitted(target)),
        [],
      );
    });
  }

  it("of plugins/ come only from the composition root", () => {
    const importers = importsOf("core").filter(({ target }) => target.startsWith("plugins/")).map(({ file }) => file);
    assert.deepEqual(importers, ["core/host/start_run.ts"]);
  });

  it("of the simulation include no server, shared document or user interface library", () => {
    const simulation = ["core/ontology", "core/world", "core/body", "core/mind", "core/sdk", "core/engine"].flatMap(
      importsOf,
    );
    assert.deepEqual(simulation.filter(({ target }) => /^(hono|yjs|y-|preact|@preact)/.test(target)), []);
  });
});
