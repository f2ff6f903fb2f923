// A transcript is JSON Lines: a heading, and then one entry for each call to the model.
import { z } from "zod";
import { InputError } from "../../basics/input_error.ts";
import { modelReply } from "./chat.ts";

const TRANSCRIPT_VERSION = 1;
const MAX_TRANSCRIPT_BYTES = 256 * 2 ** 20;

const heading = z.object({
  transcript: z.literal(TRANSCRIPT_VERSION),
  scenario: z.string(),
  body: z.string(),
  model: z.string(),
  /** Set if the world was reset with it and followed in lockstep, which is what makes a replay exact. */
  seed: z.int().min(0).optional(),
  task: z.string(),
  tools: z.array(z.string()).optional(),
  budget: z.int().min(0),
});

const entry = z.object({
  /** In simulated seconds. */
  asked: z.number(),
  answered: z.number(),
  /** The request's last message: the news and the beliefs. */
  prompt: z.string(),
  reply: modelReply,
});

export type Heading = Omit<z.infer<typeof heading>, "transcript">;
export type Entry = z.infer<typeof entry>;

/** Starts a transcript, and returns what adds to it. Each entry is written at once, so a killed run keeps its own. */
export function writeTranscript(path: string, first: Heading): (entry: Entry) => void {
  let bytes = 0;
  const write = (line: object, options: Deno.WriteFileOptions): void => {
    const data = new TextEncoder().encode(`${JSON.stringify(line)}\n`);
    bytes += data.length;
    if (bytes > MAX_TRANSCRIPT_BYTES) throw tooLarge(path);
    try {
      Deno.writeFileSync(path, data, options);
    } catch (error) {
      const exists = error instanceof Deno.errors.AlreadyExists;
      throw new InputError(exists ? "It exists already, and is not overwritten." : (error as Error).message, path);
    }
  };
  write({ transcript: TRANSCRIPT_VERSION, ...first }, { createNew: true });
  return (entry) => write(entry, { append: true });
}

export function readTranscript(path: string): { heading: Heading; entries: Entry[] } {
  let text: string | undefined;
  try {
    if (Deno.statSync(path).size <= MAX_TRANSCRIPT_BYTES) text = Deno.readTextFileSync(path);
  } catch (error) {
    throw new InputError(error instanceof Deno.errors.NotFound ? "No such file." : (error as Error).message, path);
  }
  if (text === undefined) throw tooLarge(path);
  const [first, ...rest] = text.trimEnd().split("\n");
  return {
    heading: readLine(heading, first, `${path}:1`),
    entries: rest.map((line, index) => readLine(entry, line, `${path}:${index + 2}`)),
  };
}

function readLine<T>(schema: z.ZodType<T>, line: string, place: string): T {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    throw new InputError("This is no line of a transcript: it is not JSON.", place);
  }
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [{ path, message }] = error.issues;
  throw new InputError(`This is no line of a transcript (${path.join(".") || "as a whole"}: ${message}).`, place);
}

function tooLarge(path: string): InputError {
  return new InputError(`A transcript may have at most ${MAX_TRANSCRIPT_BYTES / 2 ** 20} MiB.`, path);
}
