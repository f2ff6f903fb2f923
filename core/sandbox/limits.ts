import { getHeapStatistics } from "node:v8";

export const MEGABYTE = 1024 * 1024;

/** What one script may use. Going over a limit stops it, except that a granted request is merely refused. */
export interface Limits {
  /** Seconds to answer one request, or to yield between requests. Waiting for granted requests is not counted. */
  requestSeconds: number;
  /** Bytes of JavaScript heap. */
  heapBytes: number;
  /** Resident bytes of the whole process, which is what bounds buffers and WebAssembly memory. */
  memoryBytes: number;
  /** Bytes of the host's own heap in use when the script answers: what it asks for is kept there, not in its sandbox. */
  hostHeapBytes: number;
  /** Bytes in one message from the script, and in all its unanswered fetches together. */
  messageBytes: number;
  /** Lines the script may log in a burst. Each answered request restores `LOG_SHARE_RESTORED` of them. */
  logLines: number;
  /** Bytes the script may log in a burst, restored like `logLines`. */
  logBytes: number;
  /** Fetches and file reads, refused ones included, during one request. One more stops the script. */
  grantedRequests: number;
  /** Bytes in one file or response body. */
  grantedBytes: number;
  /** Seconds that one fetch or file read may take. */
  grantedSeconds: number;
}

export const DEFAULT_LIMITS: Readonly<Limits> = {
  requestSeconds: 10,
  heapBytes: 512 * MEGABYTE,
  memoryBytes: 1024 * MEGABYTE,
  hostHeapBytes: 0.75 * getHeapStatistics().heap_size_limit,
  messageBytes: 16 * MEGABYTE,
  logLines: 20_000,
  logBytes: 8 * MEGABYTE,
  grantedRequests: 1000,
  grantedBytes: 16 * MEGABYTE,
  grantedSeconds: 30,
};

/** Where an installed plugin gets less than a script: a run may have many, and waits for each of them every tick. */
export const PLUGIN_LIMITS: Readonly<Partial<Limits>> = {
  requestSeconds: 5,
  heapBytes: 256 * MEGABYTE,
  memoryBytes: 512 * MEGABYTE,
  grantedBytes: 4 * MEGABYTE,
  grantedSeconds: 10,
};

export const LOG_SHARE_RESTORED = 0.01;

export function describeBytes(bytes: number): string {
  if (bytes >= MEGABYTE) return `${+(bytes / MEGABYTE).toFixed(1)} MB`;
  return bytes >= 1024 ? `${+(bytes / 1024).toFixed(1)} kB` : `${bytes} bytes`;
}
