import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { describe, it } from "#bdd";
import manifest from "../../package.json" with { type: "json" };
import { PAGES } from "../docs/manual.ts";
import { CHECKOUT } from "../support/cli.ts";

describe("package.json", () => {
  it("lists all of the repository but its tests", { skip: !existsSync(`${CHECKOUT}.git`) }, () => {
    const tracked = execFileSync("git", ["ls-files", "-z"], { cwd: CHECKOUT, encoding: "utf8" }).split("\0");
    const tops = new Set(tracked.map((path) => path.split("/")[0]).filter((name) => /^[^.]/.test(name)));
    assert.deepEqual([...manifest.files, "package.json", "tests"].sort(), [...tops].sort());
  });

  it("pins the Deno that the manual names", () => {
    const named = PAGES.flatMap(({ text }) => text.match(/(?<=deno[@ ])\d+\.\d+\.\d+/gi) ?? []);
    assert.deepEqual([...new Set(named)], [manifest.optionalDependencies.deno]);
  });
});
