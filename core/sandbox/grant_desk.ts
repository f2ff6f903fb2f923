import { grantedFetch } from "./granted_fetch.ts";
import { grantedRead } from "./granted_read.ts";
import type { Grants } from "./grants.ts";
import type { Limits } from "./limits.ts";
import type { Answer, Ask } from "./protocol.ts";

/**
 * Carries out a script's fetches and reads one at a time. That keeps their effects and answers in the order asked,
 * and the host holds one body at most.
 */
export class GrantDesk {
  #queue: Promise<void> = Promise.resolve();
  #unanswered = 0;
  #accepted = 0;
  #closed = false;
  #current: AbortController | undefined;

  constructor(
    private readonly grants: Grants,
    private readonly folder: string,
    private readonly limits: Limits,
    private readonly deliver: (answer: Answer) => Promise<void> | void,
  ) {}

  get isBusy(): boolean {
    return this.#unanswered > 0;
  }

  /** Returns false if the script has asked too often since the last `restore`. */
  accept(ask: Ask): boolean {
    if (++this.#accepted > this.limits.grantedRequests) return false;
    this.#unanswered++;
    this.#queue = this.#queue.then(async () => {
      if (!this.#closed) await this.deliver(await this.#answer(ask));
      this.#unanswered--;
    });
    return true;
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
    const { grantedSeconds, grantedBytes: mostBytes } = this.limits;
    const controller = this.#current = new AbortController();
    const timer = setTimeout(() => {
      const wanted = ask.kind === "read" ? ask.path : ask.url;
      controller.abort(new Deno.errors.TimedOut(`Gave up on ${wanted} after ${grantedSeconds} s`));
    }, grantedSeconds * 1000);
    const bounds = { mostBytes, signal: controller.signal };
    try {
      return ask.kind === "read"
        ? await grantedRead(ask.path, this.folder, this.grants.read, bounds)
        : await grantedFetch(ask, this.grants.net, bounds);
    } catch (error) {
      const { name, message } = (controller.signal.reason ?? error) as Error;
      return { error: { name, message } };
    } finally {
      clearTimeout(timer);
    }
  }
}
