import { Console } from "node:console";
import type { LogLine } from "../protocol.ts";

type Level = LogLine["level"];

const LEVELS: Record<string, Level> = { warn: "warn", assert: "error", error: "error", trace: "error" };

interface Output {
  write(bytes: Uint8Array): Promise<number>;
  writeSync(bytes: Uint8Array): number;
  isTerminal(): boolean;
}

/** A console and standard streams whose output goes to `emit`, since the real standard output is the wire. */
export function createConsole(
  emit: (level: Level, text: string) => void,
): { console: object; stdout: Output; stderr: Output } {
  const print = (level: Level, text: string) => emit(level, text.endsWith("\n") ? text.slice(0, -1) : text);

  let levelOfCall: Level = "log";
  const sink = { write: (text: string) => print(levelOfCall, text) } as unknown as NodeJS.WritableStream;
  const formatter = new Console({ stdout: sink, stderr: sink, ignoreErrors: false, colorMode: false });
  const methods = formatter as unknown as Record<string, ((...values: unknown[]) => void) | undefined>;
  const console = Object.fromEntries(
    Object.keys(globalThis.console).map((name) => [name, (...values: unknown[]) => {
      levelOfCall = LEVELS[name] ?? "log";
      methods[name]?.(...values);
    }]),
  );

  function output(level: Level): Output {
    const decoder = new TextDecoder();
    function writeSync(bytes: Uint8Array): number {
      print(level, decoder.decode(bytes, { stream: true }));
      return bytes.length;
    }
    return { writeSync, write: (bytes) => Promise.resolve(writeSync(bytes)), isTerminal: () => false };
  }

  return { console, stdout: output("log"), stderr: output("error") };
}
