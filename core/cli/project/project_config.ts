import manifest from "../../../deno.json" with { type: "json" };
import { STORE_FOLDER } from "../../sandbox/install/layout.ts";
import { LIBRARY_FOLDER, LIBRARY_LOCK } from "./project_library.ts";
import { taskFolder } from "../user_path.ts";

/** The files that give a new project its editor types and tasks. They name neither a machine nor a version. */
export function projectSettings(scenario: string): Record<string, string> {
  const config = {
    links: [LIBRARY_FOLDER],
    lock: LIBRARY_LOCK,
    exclude: [STORE_FOLDER],
    // A package.json beside it would otherwise make Deno look for Incarna's packages in node_modules.
    nodeModulesDir: "none",
    tasks: {
      start: `deno task incarna serve ${scenario}`,
      test: "deno test --allow-all",
      incarna: `deno run --quiet --allow-all ${LIBRARY_FOLDER}/core/cli/main.ts`,
    },
    fmt: { lineWidth: manifest.fmt.lineWidth },
  };
  const asFile = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
  return { "deno.json": asFile(config), ".vscode/settings.json": asFile({ "deno.enable": true }) };
}

/** Lists commands with what each does. Somebody who works from a checkout may have no `incarna` to type. */
export function nextSteps(steps: Record<string, string>): string {
  const incarna = taskFolder() === undefined ? "incarna" : "deno task incarna";
  const width = Math.max(...Object.keys(steps).map((command) => command.length));
  return Object.entries(steps).map(([command, purpose]) => `  ${incarna} ${command.padEnd(width)}   ${purpose}`)
    .join("\n");
}
