import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "../ontology/input_error.ts";
import { suggest } from "../ontology/suggest.ts";

const FOLDER = fileURLToPath(new URL("../../scenarios/", import.meta.url));
const ENTRY = "scenario.ts";

export function bundledScenarios(): string[] {
  return readdirSync(FOLDER).filter((name) => existsSync(join(FOLDER, name, ENTRY))).sort();
}

/** The script that a user means: a file, a folder with a `scenario.ts`, or else a bundled scenario's name. */
export function findScenario(scenario: string | URL, from: string): string {
  const path = scenario instanceof URL ? fileURLToPath(scenario) : resolve(from, scenario);
  if (existsSync(join(path, ENTRY))) return join(path, ENTRY);
  const [name, bundled] = [scenario instanceof URL ? path : scenario, bundledScenarios()];
  if (bundled.includes(name)) return join(FOLDER, name, ENTRY);
  if (existsSync(path)) return path;
  if (/[./\\]/.test(name)) throw new InputError("There is no such file.", name);
  throw new InputError(`There is no file or bundled scenario "${name}".${suggest(name, bundled)}`);
}
