import { InputError } from "../basics/input_error.ts";
import { show } from "../basics/json.ts";

const MAX_MESSAGE_CHARACTERS = 2000;
const MAX_STACK_CHARACTERS = 8000;

/** Whatever was thrown, as text that the host can place in the author's file. */
export function describeThrown(error: unknown): { message: string; stack: string } {
  if (!(error instanceof Error)) return { message: `${show(error)} was thrown.`, stack: "" };
  const plain = error instanceof InputError || error.name === "Error";
  const message = plain ? `${error.message}` : `${error.name}: ${error.message}`;
  return { message: message.slice(0, MAX_MESSAGE_CHARACTERS), stack: framesOf(error) };
}

/** The stack of the running call, so that the engine can name its line if it refuses the command. */
export function callSite(): string {
  return framesOf(new Error());
}

export function framesOf({ stack }: { stack?: string }): string {
  return String(stack).split("\n").filter((line) => /^\s+at /.test(line)).join("\n").slice(0, MAX_STACK_CHARACTERS);
}
