// What this process and its children use. It is read from /proc, so it is NaN on other systems than Linux.
import { readdirSync, readFileSync } from "node:fs";

const ON_LINUX = Deno.build.os === "linux";

export function cpuMilliseconds(): number {
  return sumOverFamily((pid) =>
    threadsOf(pid).reduce((sum, thread) => sum + parseInt(read(`${thread}/schedstat`) || "0") / 1e6, 0)
  );
}

/** Resident memory, with the pages that the processes share counted once. */
export function megabytes(): number {
  return Math.round(
    sumOverFamily((pid) => Number(read(`/proc/${pid}/smaps_rollup`).match(/^Pss: +(\d+)/m)![1]) / 1024),
  );
}

function sumOverFamily(amount: (pid: string) => number, pid = String(Deno.pid)): number {
  if (!ON_LINUX) return NaN;
  const children = threadsOf(pid).flatMap((thread) => read(`${thread}/children`).match(/\d+/g) ?? []);
  return children.reduce((sum, child) => sum + sumOverFamily(amount, child), amount(pid));
}

function threadsOf(pid: string): string[] {
  return readdirSync(`/proc/${pid}/task`).map((thread) => `/proc/${pid}/task/${thread}`);
}

/** A thread may end between being listed and being read. */
function read(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
