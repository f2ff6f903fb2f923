const BEAT_MS = 100;

/** A longer gap between beats means that the host was busy or asleep, which is not the script's doing. */
const MAX_MS_CHARGED_PER_BEAT = 2 * BEAT_MS;

export interface Watched {
  /** Whether the script owes a reply and is not itself waiting for the host. */
  isWorking(): boolean;
  ping(): void;
  onSpent(seconds: number): void;
}

/** Charges a script for the time it works on a request, and at other times for leaving a ping unanswered. */
export class TimeBudget {
  #workingMs = 0;
  #silentMs: number | undefined;
  #timer: ReturnType<typeof setInterval>;

  constructor(public seconds: number, script: Watched) {
    let lastBeat = performance.now();
    this.#timer = setInterval(() => {
      const now = performance.now();
      const elapsed = Math.min(now - lastBeat, MAX_MS_CHARGED_PER_BEAT);
      lastBeat = now;
      if (script.isWorking()) this.#workingMs += elapsed;
      else if (this.#silentMs !== undefined) this.#silentMs += elapsed;
      else {
        this.#silentMs = 0;
        script.ping();
      }
      if (Math.max(this.#workingMs, this.#silentMs ?? 0) > this.seconds * 1000) script.onSpent(this.seconds);
    }, BEAT_MS);
  }

  noteReply(): void {
    this.#workingMs = 0;
  }

  notePong(): void {
    this.#silentMs = undefined;
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
