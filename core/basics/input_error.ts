/** A mistake in something the user wrote or typed. It is shown as one line, never as a stack trace. */
export class InputError extends Error {
  override name = "InputError";

  /** @param place Where the mistake is, such as `two_doors.ts:12`. */
  constructor(readonly problem: string, readonly place?: string) {
    super(place ? `${place}: ${problem}` : problem);
  }
}
