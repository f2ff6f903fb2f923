import { InputError } from "../../basics/input_error.ts";
import { Clock, type Pace } from "../../engine/clock.ts";
import type { Run } from "../../engine/run.ts";
import type { TickGate } from "../../outside/server/served_world.ts";
import type { Control, Status } from "../../wire/viewer_messages.ts";
import { FileWatcher } from "./file_watcher.ts";

export interface Loaded {
  run: Run;
  /** A save to any of these loads the scenario again. */
  files: string[];
}

/** A level file that takes the place of the script's. */
export interface DroppedLevel {
  name: string;
  bytes: Uint8Array;
}

/** What is laid over each run in turn. */
export interface Overlay {
  readonly pending: boolean;
  onPending(): void;
  /** Called before the run's first tick. */
  attach(run: Run, level: string | null): Promise<void>;
  /** Called between ticks. */
  apply(): Promise<void>;
}

export interface LiveWorldOptions {
  /** Rejects with an error that is fit to show, and that may list the `files` in which a change could mend it. */
  load(level?: DroppedLevel, seed?: number): Promise<Loaded>;
  /** It waits to be played. */
  paused?: boolean;
  onNotice?(text: string): void;
}

/** A scenario kept running in real time, and loaded again whenever its files are saved. */
export class LiveWorld {
  /** Can hold each tick back. */
  gate: TickGate | undefined;
  #heldRun: Run | undefined;
  #loaded: Loaded;
  #clock: Clock;
  #error: string | null = null;
  #level: DroppedLevel | undefined;
  /** Loads follow one another, and so do ticks and the edits between them. */
  #loads: Promise<unknown> = Promise.resolve();
  #turns: Promise<unknown> = Promise.resolve();
  #loadWanted = false;
  #flushWanted = false;
  #closed = false;
  readonly #listeners = new Set<() => void>();
  readonly #watcher = new FileWatcher(
    () => this.#requestLoad(),
    (error) => this.#fail(`Saves are not being watched: ${messageOf(error)}`),
  );

  static async start(options: LiveWorldOptions, overlay?: Overlay): Promise<LiveWorld> {
    const loaded = await options.load();
    await overlay?.attach(loaded.run, null);
    return new LiveWorld(options, loaded, overlay);
  }

  private constructor(private readonly options: LiveWorldOptions, loaded: Loaded, private readonly overlay?: Overlay) {
    if (overlay) overlay.onPending = () => this.flushSoon();
    this.#loaded = loaded;
    this.#clock = this.#startClock({ playing: !options.paused, speed: 1 });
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
    if (control.type === "seek" || control.type === "skip") throw new InputError("Rewind first: this world is live.");
    if (control.type === "restart") this.#requestLoad();
    else if (control.type === "step") this.#clock.stepOnce();
    else if (control.type === "speed") this.#clock.setPace({ speed: control.speed });
    else this.#clock.setPace({ playing: control.type === "play" });
    this.flushSoon();
    this.#announce();
  }

  /** Has the waiting inputs applied and shown even though the world is paused. A running world needs no telling. */
  flushSoon(): void {
    const ticking = this.#clock.pace.playing && this.#heldRun !== this.run;
    if (ticking || this.#flushWanted || this.#closed) return;
    this.#flushWanted = true;
    this.betweenTicks(async () => {
      this.#flushWanted = false;
      await this.overlay?.apply();
      this.run.flush();
      this.#announce();
    }).catch((error) => this.#fail(`An edit could not be applied: ${messageOf(error)}`));
  }

  /** Starts again on this level, or with none on the script's own. If that rejects, all stays as it was. */
  useLevel(level: DroppedLevel | undefined): Promise<void> {
    return this.#afterLoads(async () => await this.#replace(await this.options.load(level), level));
  }

  /** Starts again with this seed. If that rejects, all stays as it was. */
  reset(seed: number): Promise<void> {
    return this.#afterLoads(async () => await this.#replace(await this.options.load(this.#level, seed), this.#level));
  }

  /** Does a job while no tick or edit is under way. */
  betweenTicks<T>(job: () => T | Promise<T>): Promise<T> {
    const done = this.#turns.then(job);
    this.#turns = done.catch(() => {});
    return done;
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#watcher.close();
    await this.#loads;
    await this.#clock.stop();
    await this.#turns;
    await this.run.close();
  }

  #startClock(pace: Pace): Clock {
    const { run } = this;
    return new Clock({
      pace,
      step: async () => {
        // Edits and reloads go on while the gate is shut, so it is not waited for in turn.
        this.#heldRun = run;
        await this.gate?.beforeTick(run);
        if (run !== this.run) return;
        this.#heldRun = undefined;
        await this.betweenTicks(async () => {
          if (run !== this.run) return;
          if (this.overlay?.pending) await this.overlay.apply();
          await run.step();
          this.gate?.afterTick(run);
          this.#announce();
        });
      },
      onError: (error) => this.#fail(`The world has stopped: ${messageOf(error)}`),
    });
  }

  #afterLoads(job: () => Promise<void>): Promise<void> {
    const done = this.#loads.then(() => this.#closed ? undefined : job());
    this.#loads = done.catch(() => {});
    return done;
  }

  /** Requests that arrive during a load add up to one more load. */
  #requestLoad(): void {
    if (this.#loadWanted) return;
    this.#loadWanted = true;
    this.#afterLoads(async () => {
      this.#loadWanted = false;
      await this.#replace(await this.options.load(this.#level), this.#level);
    }).catch((error) => {
      if (this.#closed) return;
      this.#watcher.watch([...this.#loaded.files, ...filesOf(error)]);
      this.#fail(messageOf(error));
    });
  }

  async #replace(loaded: Loaded, level: DroppedLevel | undefined): Promise<void> {
    if (this.#closed) return await loaded.run.close();
    const previous = this.run;
    await this.betweenTicks(async () => {
      await this.overlay?.attach(loaded.run, level?.name ?? null);
      this.#clock.stop();
      [this.#loaded, this.#level, this.#error] = [loaded, level, null];
      this.#clock = this.#startClock(this.#clock.pace);
      if (!this.#closed) this.#watcher.watch(loaded.files);
      this.#announce();
    });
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
