import type { Answer, Ask } from "../protocol.ts";

const realSetImmediate = setImmediate;

function microtasksDrained(): Promise<void> {
  return new Promise((resolve) => realSetImmediate(resolve));
}

/** The fetches and reads that the host has yet to answer. It answers in the order asked. */
export class HostRequests {
  #send: (ask: Ask) => void;
  #waiting: ((answer: Answer) => void)[] = [];
  #newest: Promise<Answer> | undefined;
  #deliveries: Promise<void> = Promise.resolve();

  constructor(send: (ask: Ask) => void) {
    this.#send = send;
  }

  get outstanding(): boolean {
    return this.#waiting.length > 0;
  }

  ask(ask: Ask): Promise<Answer> {
    this.#send(ask);
    return this.#newest = new Promise((resolve) => this.#waiting.push(resolve));
  }

  /** Everything one answer sets off runs before the next is seen, however closely they arrive, so runs repeat. */
  answer(answer: Answer): void {
    this.#deliveries = this.#deliveries.then(microtasksDrained).then(() => this.#waiting.shift()?.(answer));
  }

  async settle(): Promise<void> {
    await microtasksDrained();
    while (this.outstanding) {
      await this.#newest;
      await microtasksDrained();
    }
  }
}
