import { fileURLToPath } from "node:url";
import { build } from "esbuild";

let source: Promise<string> | undefined;

/** The worker's own code as one text, since a process with no permissions cannot start a worker from a file. */
export function workerSource(): Promise<string> {
  return source ??= build({
    entryPoints: [fileURLToPath(new URL("./child/worker.ts", import.meta.url))],
    bundle: true,
    write: false,
    format: "esm",
    external: ["node:*"],
    tsconfigRaw: {},
    logLevel: "silent",
  }).then(({ outputFiles }) => outputFiles[0].text);
}
