import { InputError } from "../../basics/input_error.ts";
import { MAX_FILE_BYTES } from "./limits.ts";

export function checkFileSize(bytes: number, file: string): void {
  if (bytes > MAX_FILE_BYTES) {
    throw new InputError(`It is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MB.`, file);
  }
}

/** The bytes of an ontology. One that is too large is refused unread. `shown` names the file in messages. */
export async function readOntologyFile(path: string, shown: string): Promise<Uint8Array> {
  try {
    const { isFile, size } = await Deno.stat(path);
    if (!isFile) throw new InputError("It is not a file.", shown);
    checkFileSize(size, shown);
    return await Deno.readFile(path);
  } catch (error) {
    if (error instanceof InputError) throw error;
    if (error instanceof Deno.errors.NotFound) throw new InputError("There is no such file.", shown);
    throw new InputError(`It cannot be read: ${(error as Error).message}`, shown);
  }
}
