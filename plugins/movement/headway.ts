/** A walk that gets no nearer for this many seconds is given up, as after a target that keeps its distance. */
const PATIENCE_SECONDS = 120;
/** In metres: a route shorter by this much is nearer, and one longer by that much is a detour. */
const NEARER = 1;
const DETOUR = 3;
const MAX_DETOURS = 100;

/** Tells from the lengths of a walk's successive routes whether it is still getting anywhere. */
export class Headway {
  #best = { length: Infinity, time: 0 };
  #last = Infinity;
  #detours = 0;

  /** Takes note of a new route. A detour starts the reckoning afresh, since it is longer for a reason. */
  isMade(length: number, time: number): boolean {
    const detour = length > this.#last + DETOUR && ++this.#detours <= MAX_DETOURS;
    this.#last = length;
    if (detour || length < this.#best.length - NEARER) this.#best = { length, time };
    return time - this.#best.time <= PATIENCE_SECONDS;
  }
}
