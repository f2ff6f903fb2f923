import type { Run } from "../../engine/run.ts";
import { FileWatcher } from "./file_watcher.ts";
import { Turns } from "./turns.ts";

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

export interface ReloaderOptions {
  /** Rejects with an error that is fit to show, and that may list the `files` in which a change could mend it. */
  load(level?: DroppedLevel, seed?: number): Promise<Loaded>;
  /** Puts a new run in the place of the last. */
  replace(run: Run, level: string | null): Promise<void>;
  /** Told of a failure that nobody awaits, with what it means if the error does not say so itself. */
  onError(error: unknown, meaning?: string): void;
}

/** Loads a scenario again when asked to, and whenever its files are saved. Loads follow one another. */
export class Reloader {
  #level: DroppedLevel | undefined;
  #restartWanted = false;
  #closed = false;
  readonly #loads = new Turns();
  readonly #watcher = new FileWatcher(
    () => this.restart(),
    (error) => this.options.onError(error, "Saves are not being watched"),
  );

  /** @param files Those of the last good load. */
  constructor(private readonly options: ReloaderOptions, private files: readonly string[]) {
    this.#watcher.watch(files);
  }

  /** Requests that arrive during a load add up to one more load. */
  restart(): void {
    if (this.#restartWanted) return;
    this.#restartWanted = true;
    this.#loads.take(() => {
      this.#restartWanted = false;
      return this.#load(this.#level);
    }).catch((error) => {
      if (this.#closed) return;
      this.#watcher.watch([...this.files, ...filesOf(error)]);
      this.options.onError(error);
    });
  }

  /** Starts again on this level, or with none on the script's own. If that rejects, all stays as it was. */
  useLevel(level: DroppedLevel | undefined): Promise<void> {
    return this.#loads.take(() => this.#load(level));
  }

  /** Starts again with this seed. If that rejects, all stays as it was. */
  reset(seed: number): Promise<void> {
    return this.#loads.take(() => this.#load(this.#level, seed));
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#watcher.close();
    await this.#loads.finished();
  }

  async #load(level: DroppedLevel | undefined, seed?: number): Promise<void> {
    if (this.#closed) return;
    const { run, files } = await this.options.load(level, seed);
    if (this.#closed) return await run.close();
    this.#watcher.watch(this.files = files);
    await this.options.replace(run, level?.name ?? null);
    this.#level = level;
  }
}

function filesOf(error: unknown): string[] {
  return error instanceof Error && "files" in error && Array.isArray(error.files) ? error.files : [];
}
