const NEWLINE = 10;

export class LineTooLong extends Error {}

/** Calls `onLine` for each complete line until the stream ends. It never holds more than `mostBytes` of one line. */
export async function readLines(
  stream: ReadableStream<Uint8Array>,
  onLine: (line: string) => void,
  mostBytes = Infinity,
): Promise<void> {
  const decoder = new TextDecoder();
  let pieces: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline;
      bytes += end - start;
      if (bytes > mostBytes) throw new LineTooLong();
      pieces.push(chunk.subarray(start, end));
      if (newline < 0) break;
      onLine(decoder.decode(joinBytes(pieces)));
      [pieces, bytes, start] = [[], 0, end + 1];
    }
  }
}

/** Returns a function that sends a line without blocking. Lines sent during a write leave together in the next. */
export function lineSender(stream: WritableStream<Uint8Array>, onBroken: () => void): (line: string) => void {
  const encoder = new TextEncoder();
  const writer = stream.getWriter();
  let waiting: Uint8Array[] = [];
  let writing = false;
  async function flush(): Promise<void> {
    writing = true;
    while (waiting.length > 0) {
      const batch = joinBytes(waiting);
      waiting = [];
      await writer.write(batch);
    }
    writing = false;
  }
  return (line) => {
    waiting.push(encoder.encode(line + "\n"));
    if (!writing) flush().catch(onBroken);
  };
}

export function joinBytes(pieces: Uint8Array[]): Uint8Array {
  if (pieces.length === 1) return pieces[0];
  const whole = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}
