import { Buffer } from "node:buffer";
import { describeBytes, type Limits, LOG_SHARE_RESTORED } from "./limits.ts";

/** An allowance that each answered request partly restores, so that a long run can log more than a burst may. */
export class LogBudget {
  #limits: Limits;
  #lines = 0;
  #bytes = 0;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** Returns the limit that `text` goes over, in words, if it does. */
  spend(text: string): string | undefined {
    const { logLines, logBytes } = this.#limits;
    this.#bytes += Buffer.byteLength(text);
    if (this.#bytes > logBytes) return describeBytes(logBytes);
    this.#lines += text.split("\n").length;
    return this.#lines > logLines ? `${logLines} lines` : undefined;
  }

  restore(): void {
    this.#lines = Math.max(0, this.#lines - this.#limits.logLines * LOG_SHARE_RESTORED);
    this.#bytes = Math.max(0, this.#bytes - this.#limits.logBytes * LOG_SHARE_RESTORED);
  }
}
