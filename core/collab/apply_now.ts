import type { Run } from "../engine/run.ts";
import { InputError } from "../basics/input_error.ts";
import type { WorldCommand } from "../wire/commands.ts";

/** Who the trace says an edit came from. */
const EDITOR = "editor";

/** Applies a command between two ticks. Resolves to null, or to the reason why it was refused. */
export function applyNow(run: Run, command: WorldCommand): Promise<string | null> {
  const answer = run.submit(command, EDITOR);
  // Commands given in the same turn then share one flush, and the building is laid out once for them all.
  queueMicrotask(() => run.flush());
  return answer;
}

/** Null if the check passes, and otherwise its complaint. */
export function complaintOf(check: () => unknown): string | null {
  try {
    check();
    return null;
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}
