// The entry of the child process. This thread runs none of the script's code, so it can still watch the pipe and
// the memory while the worker spins. The first line it reads is the worker's source.
import { lineSender, readLines } from "../lines.ts";
import { EXIT_OUT_OF_MEMORY, TO_HOST } from "../protocol.ts";

const MEMORY_CHECK_MS = 10;

const memoryBytes = Number(Deno.args[0]);
const send = lineSender(Deno.stdout.writable, () => Deno.exit());
let lastMemoryCheck = 0;

function checkMemory(): void {
  lastMemoryCheck = performance.now();
  if (Deno.memoryUsage().rss > memoryBytes) Deno.exit(EXIT_OUT_OF_MEMORY);
}

function startWorker(source: string): Worker {
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const worker = new Worker(url, { type: "module" });
  worker.onmessage = (event: MessageEvent<string>) => {
    send(event.data);
    // A flood of messages could starve the timer.
    if (performance.now() - lastMemoryCheck > MEMORY_CHECK_MS) checkMemory();
  };
  worker.onerror = (event) => {
    event.preventDefault();
    send(TO_HOST.crashed + JSON.stringify({ message: event.message, stack: "" }));
  };
  return worker;
}

setInterval(checkMemory, MEMORY_CHECK_MS);
let worker: Worker | undefined;
try {
  await readLines(Deno.stdin.readable, (line) => {
    if (worker) worker.postMessage(line);
    else worker = startWorker(JSON.parse(line));
  });
} finally {
  // The pipe closes however the host ends, SIGKILL included.
  Deno.exit();
}
