// What a command prints may hold a script's text, which must not drive the terminal.
import { harmlessText } from "../../sandbox/harmless_text.ts";

export const JSON_FLAG = ["--json", "print only JSON on standard output"] as const;

export function print(text: string): void {
  console.log("%s", harmlessText(text));
}

/** On standard error, so that `--json` stays clean. */
export function notify(text: string): void {
  console.error("%s", harmlessText(text));
}

/** Prints `data` with `--json`, and otherwise the lines. */
export function printResult({ json }: { json?: boolean }, data: unknown, ...lines: string[]): void {
  if (json) console.log("%s", JSON.stringify(data));
  else print(lines.join("\n"));
}
