import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { NAMESPACE } from "./imports/confined_modules.ts";
import { shownPath } from "./paths.ts";
import { BUNDLE_FILE } from "./protocol.ts";

const FRAME = new RegExp(`^ +at (?:.*[ (])?${BUNDLE_FILE}:([1-9]\\d*):([1-9]\\d*)\\)?$`);

/** Returns a function that finds the first frame of a stack trace that lies in one of `files`. */
export function locator(
  sourceMap: () => string,
  files: string[],
  folder: string,
): (stack: string) => string | undefined {
  let map: TraceMap | undefined;
  return (stack) => {
    for (const text of stack.split("\n")) {
      const frame = text.match(FRAME);
      if (!frame) continue;
      map ??= numberedSources(sourceMap(), files);
      const { source, line } = originalPositionFor(map, { line: Number(frame[1]), column: Number(frame[2]) - 1 });
      const file = files[Number(source ?? -1)];
      if (file !== undefined) return `${shownPath(folder, file)}:${line}`;
    }
  };
}

/** Sources become indexes into `files`, since a path would be mangled on being resolved as a URL. */
function numberedSources(json: string, files: string[]): TraceMap {
  const map = JSON.parse(json);
  const indexes = new Map(files.map((file, index) => [`${NAMESPACE}:${file}`, index]));
  return new TraceMap({ ...map, sources: map.sources.map((source: string) => String(indexes.get(source) ?? -1)) });
}
