export const FAILED = 1;
export const BAD_INPUT = 2;
/** What a shell reports for a program that Ctrl+C ended. */
export const INTERRUPTED = 130;
