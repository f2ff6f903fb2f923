import { fileURLToPath } from "node:url";
import manifest from "../../deno.json" with { type: "json" };

const INSTALLATION = new URL("../../", import.meta.url);

/** The `deno.json` of a user's project. It points at this installation, which gives editors the types. */
export function projectConfig(): {
  imports: Record<string, string>;
  tasks: Record<string, string>;
  [key: string]: unknown;
} {
  const entries = Object.entries(manifest.exports).map((
    [name, path],
  ) => [`incarna${name.slice(1)}`, new URL(path, INSTALLATION).href]);
  const [config, main] = ["deno.json", "core/cli/main.ts"].map((path) =>
    JSON.stringify(fileURLToPath(new URL(path, INSTALLATION)))
  );
  return {
    imports: Object.fromEntries(entries),
    // Linking lets Incarna's own modules find their dependencies when a test imports "incarna/host".
    links: [fileURLToPath(INSTALLATION)],
    tasks: { incarna: `deno run --quiet --allow-all --config ${config} ${main}` },
    fmt: { lineWidth: manifest.fmt.lineWidth },
  };
}
