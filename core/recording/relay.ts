import { createHash } from "node:crypto";

const DIGEST_DIGITS = 16;

/** One call in a run. Calls are counted apart for each worker, and for each of the two kinds. */
export interface Call {
  worker: string;
  serial: number;
}

/** Carries the calls whose outcome a run could not work out again, so that it can be kept, or given as it was. */
export interface Relay {
  /** A request to a worker, which rejects if the worker has been killed or has gone over a limit. */
  request<Reply>(call: Call, send: () => Promise<Reply>): Promise<Reply>;
  /** A worker's fetch or read. It never rejects: a refusal is an answer too. */
  answer<Answer extends object>(call: Call, ask: object, carryOut: () => Promise<Answer>): Promise<Answer>;
}

/** Stands for an ask, whose headers and body are nobody else's business. */
export function digestOf(ask: object): string {
  return createHash("sha256").update(JSON.stringify(ask)).digest("hex").slice(0, DIGEST_DIGITS);
}

/** Every call passes through `outer` first. */
export function chained(outer: Relay, inner: Relay): Relay {
  return {
    request: (call, send) => outer.request(call, () => inner.request(call, send)),
    answer: (call, ask, carryOut) => outer.answer(call, ask, () => inner.answer(call, ask, carryOut)),
  };
}
