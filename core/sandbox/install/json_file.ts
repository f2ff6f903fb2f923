import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { decodeText } from "../../basics/decode_text.ts";
import { InputError } from "../../basics/input_error.ts";
import { show } from "../../basics/json.ts";
import { suggest } from "../../basics/suggest.ts";

const MAX_BYTES = 1024 * 1024;
/** The parser recurses, so text that opens more brackets than this could exhaust the stack. */
const MAX_BRACKETS = 2000;
const TYPOGRAPHIC_QUOTES = /[“”‘’']/;

export type JsonPath = readonly (string | number)[];

/** A JSON file as people write it, with comments and trailing commas. Each complaint names its line. */
export class JsonFile {
  readonly #text: string;
  readonly #root: Node;

  /** @param name What messages call the file. */
  constructor(bytes: Uint8Array, readonly name: string) {
    if (bytes.length > MAX_BYTES) throw new InputError(`It is larger than the limit of ${MAX_BYTES} bytes.`, name);
    const text = this.#text = decodeText(bytes);
    if (text.split(/[[{]/).length > MAX_BRACKETS) {
      throw new InputError(`It has over ${MAX_BRACKETS} lists and maps.`, name);
    }
    const errors: ParseError[] = [];
    const root = parseTree(text, errors, { allowTrailingComma: true });
    if (!root && text.trim() === "") throw new InputError("It is empty.", name);
    if (!root || errors.length > 0) {
      const [{ error, offset }] = errors;
      const cause = printParseErrorCode(error).replace(/\B[A-Z]/g, " $&").toLowerCase();
      const hint = TYPOGRAPHIC_QUOTES.test(text[offset] ?? "") ? ' Use straight double quotes (").' : "";
      const near = show(text.slice(offset).split("\n")[0]);
      throw new InputError(`This is not valid JSON: ${cause} at ${near}.${hint}`, this.#place(offset));
    }
    this.#root = root;
  }

  value(path: JsonPath): unknown {
    const node = this.#node(path);
    return node && getNodeValue(node);
  }

  fail(path: JsonPath, problem: string): never {
    const node = this.#node(path);
    if (!node) this.fail(path.slice(0, -1), problem);
    throw new InputError(problem, this.#place(node.offset));
  }

  /** The keys of a map, which counts as empty if it is absent. A key that is not `known` is refused. */
  keys(path: JsonPath, known?: readonly string[]): string[] {
    const node = this.#node(path);
    if (!node) return [];
    if (node.type !== "object") this.#refuse(path, "a map, { … }");
    const keys = node.children!.map(({ children }) => children![0].value as string);
    for (const [index, key] of keys.entries()) {
      if (keys.indexOf(key) !== index) this.fail([...path, key], `"${key}" is given twice.`);
      if (known && !known.includes(key)) this.fail([...path, key], `There is no key "${key}".${suggest(key, known)}`);
    }
    return keys;
  }

  /** @param wanted What `pattern` accepts, in words. */
  text(path: JsonPath, pattern: { test(text: string): boolean }, wanted: string): string {
    const value = this.value(path);
    return typeof value === "string" && pattern.test(value) ? value : this.#refuse(path, wanted);
  }

  /** A list without repeats. It is empty if it is absent, and one text serves for a list of one. */
  texts(path: JsonPath, pattern: { test(text: string): boolean }, wanted: string): string[] {
    const value = this.value(path) ?? [];
    if (!Array.isArray(value)) return [this.text(path, pattern, wanted)];
    return [...new Set(value.map((_, index) => this.text([...path, index], pattern, wanted)))];
  }

  #refuse(path: JsonPath, wanted: string): never {
    const key = path.findLast((part) => typeof part === "string");
    const value = this.value(path);
    if (value === undefined) this.fail(path, `"${key}" is missing. It must be ${wanted}.`);
    const subject = key === undefined ? "The file" : typeof path.at(-1) === "number" ? `Each of "${key}"` : `"${key}"`;
    this.fail(path, `${subject} must be ${wanted}, not ${show(value)}.`);
  }

  #node(path: JsonPath): Node | undefined {
    return findNodeAtLocation(this.#root, [...path]);
  }

  #place(offset: number): string {
    return `${this.name}:${this.#text.slice(0, offset).split("\n").length}`;
  }
}
