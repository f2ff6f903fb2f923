import { z } from "zod";
import type { Bundle } from "./bundle.ts";
import { NAMESPACE } from "./imports/confined_modules.ts";
import { locator } from "./locator.ts";

/** esbuild wraps each module that is loaded late in a method, which it names after the module's real path. */
const MODULE_NAME = new RegExp(String.raw`"${NAMESPACE}:(?:/|[A-Za-z]:\\\\|\\\\\\\\)(?:[^"\\\n]|\\.)*"(?=\()`, "g");

export const packedCode = z.object({
  name: z.string().min(1).max(256),
  code: z.string(),
  map: z.object({ sources: z.array(z.string().nullable()), mappings: z.string() }),
});

/** A bundle as plain data that names no place on the machine where it was made. */
export type PackedCode = z.infer<typeof packedCode>;

export function packCode({ name, code, map }: Bundle): PackedCode {
  // The padding keeps every column where the map has it.
  return { name, code: code.replace(MODULE_NAME, (key) => "module".padEnd(key.length)), map };
}

/** `folder` is where its relative paths start. */
export function unpackCode(packed: PackedCode, folder: string): Bundle {
  return { ...packed, folder, files: [], locate: locator(packed.map) };
}
