import { basename } from "node:path";
import type { Run } from "../engine/run.ts";
import { decodeText } from "../basics/decode_text.ts";
import { InputError } from "../basics/input_error.ts";
import type { JsonMap } from "../basics/json.ts";
import { readUserFile } from "../basics/read_file.ts";
import { keyOf } from "../wire/documents.ts";
import { checkEditsFile } from "../wire/documents_file.ts";
import { Projection } from "./projection.ts";

const MAX_FILE_BYTES = 16 * 2 ** 20;
const MAX_REFUSALS_LISTED = 10;

/**
 * Reads a file of exported edits, and returns what lays them over a run before its first tick, just as a server does.
 * Either step throws an InputError that names the file.
 */
export function loadEdits(path: string): (run: Run) => Promise<void> {
  const name = basename(path);
  const edits = readEdits(path, name);
  return async (run) => {
    const projection = new Projection(run);
    for (const [id, values] of edits) {
      for (const [property, value] of Object.entries(values)) projection.note(keyOf(id, property), value);
    }
    await projection.apply();
    const reasons = [...new Set(new Map(projection.refusals()).values())];
    if (reasons.length === 0) return;
    const lines = reasons.slice(0, MAX_REFUSALS_LISTED);
    if (reasons.length > lines.length) lines.push(`And ${reasons.length - lines.length} more.`);
    throw new InputError(lines.join(`\n${name}: `), name);
  };
}

function readEdits(path: string, name: string): Map<string, JsonMap> {
  const text = decodeText(readUserFile(path, path, MAX_FILE_BYTES));
  try {
    const file: unknown = JSON.parse(text);
    refuseRepeatedKeys(text, name);
    return checkEditsFile(file);
  } catch (error) {
    if (error instanceof InputError) throw new InputError(error.problem, error.place ?? name);
    throw error instanceof SyntaxError ? new InputError(`This is not valid JSON: ${error.message}`, name) : error;
  }
}

/** Of two equal keys JSON keeps the last, which would lose edits without a word when two files are merged by hand. */
function refuseRepeatedKeys(json: string, name: string): void {
  const open: Set<string>[] = [];
  for (const { 0: token, 1: quoted, 2: colon, index } of json.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g)) {
    if (token === "{") open.push(new Set());
    if (token === "}") open.pop();
    if (!colon) continue;
    const [keys, key] = [open.at(-1)!, JSON.parse(quoted)];
    if (keys.has(key)) {
      const line = json.slice(0, index).split("\n").length;
      throw new InputError(`The file has the key ${quoted} twice. Merge the two.`, `${name}:${line}`);
    }
    keys.add(key);
  }
}
