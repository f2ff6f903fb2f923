import { INTERRUPTED } from "./exit_codes.ts";

const SIGNALS = Deno.build.os === "windows" ? ["SIGINT"] as const : ["SIGINT", "SIGTERM"] as const;
/** Under a launcher one Ctrl+C arrives twice, from the terminal and from the launcher. */
const ECHO_MS = 1000;

/** Aborts on Ctrl+C, so that a command can end in good order. A second Ctrl+C ends the process at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  let first: number | undefined;
  for (const signal of SIGNALS) {
    Deno.addSignalListener(signal, () => {
      if (performance.now() - (first ??= performance.now()) > ECHO_MS) Deno.exit(INTERRUPTED);
      controller.abort();
    });
  }
  return controller.signal;
}
