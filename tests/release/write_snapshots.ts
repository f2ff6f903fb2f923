// `deno task snapshot` rewrites the snapshots. Read the diff: a line that went or changed may break a user's program.
import { snapshotFile, SURFACES } from "./surfaces.ts";

for (const [name, list] of Object.entries(SURFACES)) {
  await Deno.writeTextFile(snapshotFile(name), `${(await list()).join("\n")}\n`);
}
