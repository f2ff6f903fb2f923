import { EventEmitter } from "node:events";
// @ts-types="@types/n3"
import { Parser, type Quad, type Token } from "n3";
import type { Graph } from "../graph.ts";
import { MAX_NESTING } from "../limits.ts";
import { DEFAULT_BASE } from "../terms.ts";
import { addQuad } from "./add_quad.ts";

const OPENERS = ["[", "(", "{", "<<", "<<(", "{|"];
const CLOSERS = ["]", ")", "}", ">>", ")>>", "|}"];

/** Reads Turtle, and so N-Triples too. */
export function readTurtle(text: string, graph: Graph): void {
  let depth = 0;
  const listeners = {
    onQuad(error: (Error & { context?: { line: number; token?: Token } }) | null, quad: Quad | null): void {
      if (quad) addQuad(graph, quad);
      if (!error) return;
      const ended = error.context?.token?.type === "eof";
      const cause = ended ? "it ends in the middle of a statement" : error.message.replace(/ on line \d+\.$/, "");
      const lastLine = text.trimEnd().split("\n").length;
      throw graph.error(`It is not valid Turtle: ${cause}.`, Math.min(error.context?.line ?? 1, lastLine));
    },
    onPrefix: (prefix: string, namespace: { value: string }) => prefix && graph.prefixes.set(namespace.value, prefix),
    onToken({ type, line }: Token): void {
      if (CLOSERS.includes(type)) depth--;
      if (OPENERS.includes(type) && ++depth > MAX_NESTING) {
        throw graph.error(`Brackets are nested more than ${MAX_NESTING} deep.`, line);
      }
    },
  };
  // Given a string, the parser keeps every token in memory before it reports one, and no limit could stop it.
  const stream = new EventEmitter();
  new Parser({ baseIRI: DEFAULT_BASE, format: "text/turtle" }).parse(stream, listeners);
  stream.emit("data", `${text}\n`);
  stream.emit("end");
}
