// Runs scenarios written inline in a test, through the real bundler, sandbox and engine.
import assert from "node:assert/strict";
import { join } from "node:path";
import { runScenario } from "incarna/host";
import * as api from "incarna";
import * as concepts from "incarna/concepts";

// All on one line, so that line N of a test's source is line N of the script.
export const IMPORTS = `import { ${Object.keys(api)} } from "incarna"; ` +
  `import { ${Object.keys(concepts)} } from "incarna/concepts"; `;

/** Calls back with a new folder that holds these files, and removes it afterwards. */
export async function inFolder<T>(files: Record<string, string | Uint8Array>, use: (folder: string) => T | Promise<T>) {
  const folder = await Deno.realPath(await Deno.makeTempDir({ prefix: "incarna-test-" }));
  try {
    for (const [name, content] of Object.entries(files)) {
      await Deno.mkdir(join(folder, name, ".."), { recursive: true });
      await Deno.writeFile(
        join(folder, name),
        typeof content === "string" ? new TextEncoder().encode(content) : content,
      );
    }
    return await use(folder);
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}

/** A whole script, with everything imported, around the members of a scenario and the code that precedes it. */
export function script(members: string, before = "") {
  return `${IMPORTS}${before}export default defineScenario({ name: "test", ${members} });`;
}

type Options = Parameters<typeof runScenario>[1] & { before?: string };

/** Runs a scenario's members, faults and all, and adds its trace and log to the report. */
export function attempt(members: string, { before, ...options }: Options = {}) {
  return inFolder({ "test.ts": script(members, before) }, async (folder) => {
    // deno-lint-ignore no-explicit-any
    const [trace, log]: any[][] = [[], []];
    const listeners = { onTrace: (record) => trace.push(record), onLog: (line) => log.push(line) } satisfies Options;
    const report = await runScenario(join(folder, "test.ts"), { seconds: 120, ...listeners, ...options });
    // deno-lint-ignore no-explicit-any
    return { ...report, metrics: report.metrics as any, trace, log };
  });
}

/** As `attempt`, for a scenario that must run without a fault. */
export async function play(members: string, options: Options = {}) {
  const report = await attempt(members, options);
  assert.deepEqual(report.faults, []);
  return report;
}
