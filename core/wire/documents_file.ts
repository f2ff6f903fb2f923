// The exported form of a scene's edits, which people read and scenarios load.
import { checkId } from "../ontology/check_value.ts";
import { checkOptions } from "../ontology/check_values.ts";
import { InputError } from "../basics/input_error.ts";
import { isMap, type Json, type JsonMap, show } from "../basics/json.ts";
import { keyOf, type Refusals, splitKey } from "./documents.ts";

const FORMAT = "incarna-edits";
const VERSION = 1;

/** The edits in a parsed file, by entity and sorted by id. Throws an InputError if it is no such file. */
export function checkEditsFile(file: unknown): Map<string, JsonMap> {
  if (!isMap(file) || file.format !== FORMAT) {
    throw new InputError(`This is not a file of exported edits: it lacks "format": "${FORMAT}".`);
  }
  if (file.version !== VERSION) {
    throw new InputError(
      `"version" must be the number ${VERSION}, which is what this Incarna reads, not ${show(file.version)}.`,
    );
  }
  checkOptions(file, ["format", "version", "scenario", "edits", "refused"], "A file of edits");
  if (!isMap(file.edits)) throw new InputError(`"edits" must be { id: { property: value } }, not ${show(file.edits)}.`);
  return new Map(
    Object.entries(file.edits).sort(([a], [b]) => a < b ? -1 : 1).map(([id, values]) => {
      if (isMap(values)) return [checkId(id, 'A key of "edits"'), values as JsonMap];
      throw new InputError(`The edits of ${show(id)} must be { property: value }, not ${show(values)}.`);
    }),
  );
}

/** One entity a line, sorted so that two exports can be compared. Refused edits are kept apart, and never loaded. */
export function writeEditsFile(scenario: string, edits: Iterable<[string, Json]>, refusals: Refusals): string {
  const sorted = [...edits].sort(([a], [b]) => a < b ? -1 : 1);
  const { taken = [], refused = [] } = Object.groupBy(
    sorted,
    ([key]) => Object.hasOwn(refusals, key) ? "refused" : "taken",
  );
  const entities = [...Map.groupBy(taken, ([key]) => splitKey(key)[0])].map(([id, entries]): [string, Json] => {
    const conceptFirst = entries.sort(([a], [b]) =>
      Number(b === keyOf(id, "concept")) - Number(a === keyOf(id, "concept"))
    );
    return [id, Object.fromEntries(conceptFirst.map(([key, value]) => [splitKey(key)[1], value]))];
  });
  const parts = [
    `"format": "${FORMAT}"`,
    `"version": ${VERSION}`,
    `"scenario": ${JSON.stringify(scenario)}`,
    `"edits": ${block(entities)}`,
  ];
  if (refused.length > 0) {
    parts.push(`"refused": ${block(refused.map(([key, value]) => [key, { value, reason: refusals[key] }]))}`);
  }
  return `{\n  ${parts.join(",\n  ")}\n}\n`;
}

function block(entries: readonly [string, Json][]): string {
  const lines = entries.map(([name, value]) => `\n    ${JSON.stringify(name)}: ${inline(value)}`);
  return lines.length === 0 ? "{}" : `{${lines.join(",")}\n  }`;
}

function inline(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (!isMap(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([name, part]) => `${JSON.stringify(name)}: ${inline(part as Json)}`);
  return pairs.length === 0 ? "{}" : `{ ${pairs.join(", ")} }`;
}
