import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { NAMESPACE } from "./imports/confined_modules.ts";
import { shownPath } from "./paths.ts";
import { BUNDLE_FILE } from "./protocol.ts";

const FRAME = new RegExp(`^ +at (?:.*[ (])?${BUNDLE_FILE}:([1-9]\\d*):([1-9]\\d*)\\)?$`);

/** A source map that names only the author's files, from the script's folder. Any other source is null. */
export interface CodeMap {
  sources: (string | null)[];
  mappings: string;
}

/** `sourceMap` is esbuild's, and `files` are the real paths of the author's files. */
export function codeMap(sourceMap: string, files: string[], folder: string): CodeMap {
  const { sources, mappings } = JSON.parse(sourceMap) as { sources: string[]; mappings: string };
  const shown = new Map(files.map((file) => [`${NAMESPACE}:${file}`, shownPath(folder, file)]));
  return { sources: sources.map((source) => shown.get(source) ?? null), mappings };
}

/** Returns a function that finds the first frame of a stack trace that lies in one of the author's files. */
export function locator({ sources, mappings }: CodeMap): (stack: string) => string | undefined {
  let map: TraceMap | undefined;
  return (stack) => {
    for (const text of stack.split("\n")) {
      const frame = text.match(FRAME);
      if (!frame) continue;
      // Sources are given as indexes, since a path would be mangled on being resolved as a URL.
      map ??= new TraceMap({ version: 3, names: [], mappings, sources: sources.map((_, index) => String(index)) });
      const { source, line } = originalPositionFor(map, { line: Number(frame[1]), column: Number(frame[2]) - 1 });
      const file = sources[Number(source ?? -1)];
      if (file) return `${file}:${line}`;
    }
  };
}
