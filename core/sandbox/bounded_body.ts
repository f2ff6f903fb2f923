import { Buffer } from "node:buffer";
import { describeBytes } from "./limits.ts";

export interface Bounds {
  maxBytes: number;
  signal: AbortSignal;
}

/** Reads a stream to its end as base64, and gives up as soon as it proves too large or too slow. */
export async function boundedBody(
  stream: ReadableStream<Uint8Array> | null,
  name: string,
  { maxBytes, signal }: Bounds,
): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  const collector = new WritableStream<Uint8Array>({
    write(chunk) {
      bytes += chunk.length;
      if (bytes > maxBytes) throw new TypeError(`${name} is larger than the limit of ${describeBytes(maxBytes)}`);
      chunks.push(chunk);
    },
  });
  await stream?.pipeTo(collector, { signal });
  return Buffer.concat(chunks).toString("base64");
}
