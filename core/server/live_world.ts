import { Clock, type Pace } from "../engine/clock.ts";
import type { Run } from "../engine/run.ts";
import type { Control, Status } from "../wire/viewer_messages.ts";
import { FileWatcher } from "./file_watcher.ts";

export interface Loaded {
  run: Run;
  /** A save to any of these loads the scenario again. */
  files: string[];
}

export interface LiveWorldOptions {
  /** Rejects with an error that is fit to show, and that may list the `files` in which a change could mend it. */
  load(): Promise<Loaded>;
  onNotice?(text: string): void;
}

/** A scenario kept running in real time, and loaded again whenever its files are saved. */
export class LiveWorld {
  #loaded: Loaded;
  #clock: Clock;
  #error: string | null = null;
  #loading: Promise<void> | null = null;
  #loadWanted = false;
  #closed = false;
  readonly #listeners = new Set<() => void>();
  readonly #watcher = new FileWatcher(
    () => this.#requestLoad(),
    (error) => this.#fail(`Saves are not being watched: ${messageOf(error)}`),
  );

  static async start(options: LiveWorldOptions): Promise<LiveWorld> {
    return new LiveWorld(options, await options.load());
  }

  private constructor(private readonly options: LiveWorldOptions, loaded: Loaded) {
    this.#loaded = loaded;
    this.#clock = this.#startClock({ playing: true, speed: 1 });
    this.#watcher.watch(loaded.files);
  }

  get run(): Run {
    return this.#loaded.run;
  }

  get status(): Status {
    return { time: this.run.time, over: this.run.over, ...this.#clock.pace, error: this.#error };
  }

  /** Told after each tick, and when the status or the run changes. Returns a function that stops the listening. */
  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  control(control: Control): void {
    if (control.type === "restart") this.#requestLoad();
    else if (control.type === "step") this.#clock.stepOnce();
    else if (control.type === "speed") this.#clock.setPace({ speed: control.speed });
    else this.#clock.setPace({ playing: control.type === "play" });
    this.#announce();
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#watcher.close();
    await this.#loading;
    await this.#clock.stop();
    await this.run.close();
  }

  #startClock(pace: Pace): Clock {
    const { run } = this;
    return new Clock({
      pace,
      step: () => run.step().then(() => this.#announce()),
      onError: (error) => this.#fail(`The world has stopped: ${messageOf(error)}`),
    });
  }

  /** Requests that arrive during a load add up to one more load. */
  #requestLoad(): void {
    if (this.#closed) return;
    this.#loadWanted = true;
    this.#loading ??= this.#loadWhileWanted();
  }

  async #loadWhileWanted(): Promise<void> {
    while (this.#loadWanted && !this.#closed) {
      this.#loadWanted = false;
      try {
        await this.#replace(await this.options.load());
      } catch (error) {
        if (this.#closed) break;
        this.#watcher.watch([...this.#loaded.files, ...filesOf(error)]);
        this.#fail(messageOf(error));
      }
    }
    this.#loading = null;
  }

  async #replace(loaded: Loaded): Promise<void> {
    if (this.#closed) return await loaded.run.close();
    const [previous, stopped] = [this.run, this.#clock.stop()];
    this.#loaded = loaded;
    this.#error = null;
    this.#clock = this.#startClock(this.#clock.pace);
    this.#watcher.watch(loaded.files);
    this.#announce();
    await stopped;
    await previous.close();
    this.options.onNotice?.(`Reloaded ${loaded.run.name}.`);
  }

  #fail(message: string): void {
    this.#error = message;
    this.options.onNotice?.(message);
    this.#announce();
  }

  #announce(): void {
    for (const listener of this.#listeners) listener();
  }
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function filesOf(error: unknown): string[] {
  return error instanceof Error && "files" in error && Array.isArray(error.files) ? error.files : [];
}
