// What an installed plugin asks of the machine. The host checks and carries out each request.
import { z } from "zod";
import { name, text } from "./commands.ts";

const MAX_BODY_CHARACTERS = 1_000_000;
const MAX_DELAY_SECONDS = 3600;

const machineRequest = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("read"), path: text }),
  z.object({
    kind: z.literal("fetch"),
    url: text,
    method: name,
    headers: z.record(name, text),
    body: z.string().max(MAX_BODY_CHARACTERS).nullable(),
  }),
]);

export const machineCommand = z.object({
  type: z.literal("request"),
  serial: z.int(),
  /** The simulated seconds after which the answer is due. */
  after: z.number().min(0).max(MAX_DELAY_SECONDS),
  request: machineRequest,
});

export type MachineRequest = z.infer<typeof machineRequest>;
export type MachineCommand = z.infer<typeof machineCommand>;

export interface MachineAnswer {
  /** The file was read, or the server answered with a status from 200 to 299. */
  ok: boolean;
  /** The HTTP status, or 0 if there is none. */
  status: number;
  text: string;
  /** Why it is not `ok`. */
  reason: string | null;
}
