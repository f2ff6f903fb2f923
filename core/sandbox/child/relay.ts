// The entry of the child process. This thread runs none of the script's code, so it can still watch the pipe and
// the memory while the worker spins. The first packet it reads is the worker's source; it passes on the rest.
import { readPackets, unpack } from "../packets.ts";
import { EXIT_OUT_OF_MEMORY } from "../protocol.ts";

const MEMORY_CHECK_MS = 10;

const memoryBytes = Number(Deno.args[0]);

function checkMemory(): void {
  if (Deno.memoryUsage().rss > memoryBytes) Deno.exit(EXIT_OUT_OF_MEMORY);
}

function startWorker(source: string): Worker {
  return new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })), { type: "module" });
}

setInterval(checkMemory, MEMORY_CHECK_MS);
let worker: Worker | undefined;
try {
  await readPackets(Deno.stdin.readable, (bytes) => {
    if (worker) worker.postMessage(bytes.buffer, [bytes.buffer]);
    else worker = startWorker(JSON.parse(unpack(bytes).json));
  });
} finally {
  // The pipe closes however the host ends, SIGKILL included.
  Deno.exit();
}
