import type { Stage } from "incarna";
import type { Exit } from "./exits.ts";

/** Who has left, by which exit and when. */
export class Tally {
  readonly #times = new Map<Exit, number[]>();
  #evacuated = 0;
  #last = 0;

  constructor(private readonly exits: readonly Exit[], private readonly people: number) {}

  leave(exit: Exit, time: number): void {
    if (!this.#times.has(exit)) this.#times.set(exit, []);
    this.#times.get(exit)!.push(time);
    this.#evacuated++;
    this.#last = time;
  }

  /** The clearing time stays null for as long as anyone is inside, so that a failed run cannot pass for a quick one. */
  report(stage: Stage, inside: readonly { context: unknown }[]): void {
    const used = this.exits.filter((exit) => this.#times.has(exit));
    const byExit = (measure: (times: number[]) => number | null): Record<string, number | null> =>
      Object.fromEntries(used.map((exit) => [exit.id, measure(this.#times.get(exit)!)]));
    stage.report("people", this.people);
    stage.report("evacuated", this.#evacuated);
    stage.report("stranded", inside.filter(isStranded).length);
    stage.report("clearingTime", this.#evacuated === this.people ? this.#last : null);
    stage.report("peoplePerExit", byExit((times) => times.length));
    stage.report("flowPerExit", byExit(flowOf));
  }
}

export function isStranded({ context }: { context: unknown }): boolean {
  return (context as { stranded?: string }).stranded !== undefined;
}

/** Persons a second, from the first to leave to the last. */
function flowOf(times: readonly number[]): number | null {
  const seconds = times.at(-1)! - times[0];
  return seconds > 0 ? Number(((times.length - 1) / seconds).toFixed(2)) : null;
}
