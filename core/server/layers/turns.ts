/** Does jobs one after another. One that fails does not hold up the next. */
export class Turns {
  #last: Promise<unknown> = Promise.resolve();

  take<T>(job: () => T | Promise<T>): Promise<T> {
    const done = this.#last.then(job);
    this.#last = done.catch(() => {});
    return done;
  }

  /** Resolves once every job given so far has ended. */
  finished(): Promise<unknown> {
    return this.#last;
  }
}
