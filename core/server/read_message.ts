import { z } from "zod";
import { InputError } from "../ontology/input_error.ts";
import { show } from "../ontology/json.ts";
import { MAX_SPEED, MIN_SPEED, type ViewerMessage } from "../wire/viewer_messages.ts";

const SPEED_RULE = `The speed must be "max" or from ${MIN_SPEED} to ${MAX_SPEED}`;

const MESSAGE: z.ZodType<ViewerMessage> = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["play", "pause", "step", "restart"]) }),
  z.object({ type: z.literal("speed"), speed: z.union([z.literal("max"), z.number().min(MIN_SPEED).max(MAX_SPEED)]) }),
  z.object({ type: z.literal("inspect"), id: z.string().nullable() }),
]);

/** Checks what a viewer sent. */
export function readMessage(text: string): ViewerMessage {
  let sent: { type?: unknown; speed?: unknown } | null;
  try {
    sent = JSON.parse(text);
  } catch {
    throw new InputError(`A message must be JSON, not ${show(text)}.`);
  }
  const { data } = MESSAGE.safeParse(sent);
  if (data) return data;
  throw new InputError(
    sent?.type === "speed" ? `${SPEED_RULE}, not ${show(sent.speed)}.` : `There is no such message as ${show(sent)}.`,
  );
}
