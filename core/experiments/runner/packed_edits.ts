import { join } from "node:path";
import { loadEdits } from "../../collab/load_edits.ts";

/** A file of exported edits in base64, once it has been found to be one. */
export function packEdits(path: string): string {
  loadEdits(path);
  return Deno.readFileSync(path).toBase64();
}

/** What lays the edits over a run. They go through a file, so that they are read and checked as `run` does it. */
export function unpackEdits(base64: string): ReturnType<typeof loadEdits> {
  const folder = Deno.makeTempDirSync({ prefix: "incarna-" });
  try {
    Deno.writeFileSync(join(folder, "edits"), Uint8Array.fromBase64(base64));
    return loadEdits(join(folder, "edits"));
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
}
