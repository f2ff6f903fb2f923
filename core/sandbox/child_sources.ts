import { fileURLToPath } from "node:url";
import { build } from "esbuild";

export interface ChildSources {
  relay: string;
  worker: string;
}

let sources: Promise<ChildSources> | undefined;

/**
 * The child's own code as plain JavaScript. A process with no permissions cannot start a worker from a file, and one
 * with no storage folder would wait 150 ms for its missing cache before it ran any TypeScript.
 */
export function childSources(): Promise<ChildSources> {
  return sources ??= Promise.all([compile("./child/relay.ts"), compile("./child/worker.ts")])
    .then(([relay, worker]) => ({ relay, worker }));
}

async function compile(entry: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(entry, import.meta.url))],
    bundle: true,
    write: false,
    format: "esm",
    external: ["node:*"],
    minifyWhitespace: true,
    tsconfigRaw: {},
    logLevel: "silent",
  });
  return outputFiles[0].text;
}
