// What the engine asks of workers for someone who is watching. Neither question nor answer is part of the run.
import { z } from "zod";
import { map, name } from "./commands.ts";
import { MAX_BELIEFS_SHOWN, MAX_PERCEPTS_SHOWN, type MindView } from "./report.ts";

export type InspectRequest =
  | { type: "inspect"; agent: string }
  /** Asks for the time spent since the last such request, and says whether to go on measuring. */
  | { type: "measure"; on: boolean };

const belief = z.object({ id: name, concept: name, values: map, by: name, time: z.number(), now: z.boolean() });

const percept = z.object({
  type: z.enum(["entered", "updated", "left", "missing", "event", "started", "ended"]),
  time: z.number(),
  id: name,
  concept: name,
  values: map,
  sense: name,
  distance: z.number(),
  actor: name.optional(),
  ok: z.boolean().optional(),
});

export const inspectReply: z.ZodType<MindView | null> = z.object({
  beliefs: z.array(belief).max(MAX_BELIEFS_SHOWN),
  beliefCount: z.int(),
  percepts: z.array(percept).max(MAX_PERCEPTS_SHOWN),
}).nullable();

const milliseconds = z.record(name, z.number().min(0));

export const measureReply = z.object({ plugins: milliseconds, minds: milliseconds });
