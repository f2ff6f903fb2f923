import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, it } from "#bdd";
import { runScenario } from "incarna/host";
import { CHECKOUT, deno } from "./support/cli.ts";
import { inFolder } from "./support/script.ts";

const pages = [
  "README.md",
  ...readdirSync(join(CHECKOUT, "docs")).filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`),
]
  .map((name) => ({ name, text: readFileSync(join(CHECKOUT, name), "utf8") }));

/** The code blocks that are whole scenarios and need no other file, by a file name that tells where each stands. */
const examples = Object.fromEntries(
  pages.flatMap(({ name, text }) =>
    [...text.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code)
      .filter((code) => /^import .*export default defineScenario/s.test(code) && !/["']\.\.?\//.test(code))
      .map((code, index) => [`${name.replace(/\W/g, "_")}_${index + 1}.ts`, code])
  ),
);

describe("the manual", () => {
  it("links only to files that exist", () => {
    const broken = pages.flatMap(({ name, text }) =>
      [...text.matchAll(/\]\((?!https?:)([^)#]+)[^)]*\)/g)].map(([, target]) => join(dirname(name), target))
        .filter((path) => !existsSync(join(CHECKOUT, path))).map((path) => `${name}: ${path}`)
    );
    assert.deepEqual(broken, []);
  });

  it("has scenarios that type-check, and run to their end with something to report", () =>
    inFolder(examples, async (folder) => {
      assert.ok(Object.keys(examples).length >= 3);
      const checked = await deno(["check", "--config", `${CHECKOUT}deno.json`, ...Object.keys(examples)], folder);
      assert.equal(checked.code, 0, checked.stderr);
      for (const name of Object.keys(examples)) {
        const { ended, faults, metrics } = await runScenario(join(folder, name), { seconds: 120, onLog() {} });
        assert.deepEqual([name, ended, faults], [name, "done", []]);
        assert.ok(Object.values(metrics).some(Boolean), `${name} reports ${JSON.stringify(metrics)}`);
      }
    }));
});
