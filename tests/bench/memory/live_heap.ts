import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc") as () => void;

/** What this thread keeps alive, buffers included, once its garbage is gone. */
export function liveMegabytes(): number {
  collect();
  collect();
  const { heapUsed, external } = Deno.memoryUsage();
  return +((heapUsed + external) / 2 ** 20).toFixed(1);
}
