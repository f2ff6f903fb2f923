import { grantedFetch } from "./granted_fetch.ts";
import { grantedRead } from "./granted_read.ts";
import type { Grants } from "./grants.ts";
import { describeBytes, type Limits } from "./limits.ts";
import type { Answer, Ask } from "./protocol.ts";

/**
 * Carries out a script's fetches and reads one at a time. That keeps their effects and answers in the order asked,
 * and the host holds one body at most.
 */
export class GrantDesk {
  #queue: Promise<void> = Promise.resolve();
  #unanswered = 0;
  #accepted = 0;
  #queuedBytes = 0;
  #closed = false;
  #current: AbortController | undefined;

  constructor(
    private readonly grants: Grants,
    private readonly folder: string,
    private readonly limits: Limits,
    private readonly deliver: (answer: Answer) => void,
  ) {}

  get isBusy(): boolean {
    return this.#unanswered > 0;
  }

  /** Queues `ask`, or else returns the limit that it goes over, in words. */
  accept(ask: Ask, bytes: number): string | undefined {
    const { grantedRequests, messageBytes } = this.limits;
    if (++this.#accepted > grantedRequests) return `${grantedRequests} fetches and file reads in one step`;
    this.#queuedBytes += bytes;
    if (this.#queuedBytes > messageBytes) return `${describeBytes(messageBytes)} of fetches at once`;
    this.#unanswered++;
    this.#queue = this.#queue.then(async () => {
      const carryOut = (): Promise<Answer> => this.#answer(ask);
      if (!this.#closed) this.deliver(await (this.grants.through?.(ask, carryOut) ?? carryOut()));
      this.#unanswered--;
      this.#queuedBytes -= bytes;
    });
  }

  restore(): void {
    this.#accepted = this.#unanswered;
  }

  close(): Promise<void> {
    this.#closed = true;
    this.#current?.abort();
    return this.#queue;
  }

  async #answer(ask: Ask): Promise<Answer> {
    const { grantedSeconds, grantedBytes: maxBytes } = this.limits;
    const controller = this.#current = new AbortController();
    const timer = setTimeout(() => {
      const wanted = ask.kind === "read" ? ask.path : ask.url;
      controller.abort(new Deno.errors.TimedOut(`Gave up on ${wanted} after ${grantedSeconds} s`));
    }, grantedSeconds * 1000);
    const bounds = { maxBytes, signal: controller.signal };
    try {
      return ask.kind === "read"
        ? await grantedRead(ask.path, this.folder, this.grants.read, bounds, this.grants.from)
        : await grantedFetch(ask, this.grants.net, bounds);
    } catch (error) {
      const { name, message } = (controller.signal.reason ?? error) as Error;
      return { error: { name, message: name === "NotCapable" ? this.grants.refusal ?? message : message } };
    } finally {
      clearTimeout(timer);
    }
  }
}
