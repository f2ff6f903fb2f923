// The sandbox has no `node:assert`. These throw plain errors, so they serve under any test runner as well.
import { sameJson } from "../basics/json.ts";

const MAX_SHOWN_CHARACTERS = 600;

export function assert(condition: unknown, message = "The condition does not hold."): asserts condition {
  if (!condition) throw new Error(message);
}

/** Compares plain data, however deep. */
export function assertEquals(actual: unknown, expected: unknown): void {
  assert(sameJson(actual, expected), `Expected ${shown(expected)}, but got ${shown(actual)}.`);
}

export function assertNear(actual: unknown, expected: number, tolerance: number): void {
  const near = typeof actual === "number" && Math.abs(actual - expected) <= tolerance;
  assert(near, `Expected ${expected} ± ${tolerance}, but got ${shown(actual)}.`);
}

function shown(value: unknown): string {
  return (JSON.stringify(value) ?? "undefined").slice(0, MAX_SHOWN_CHARACTERS);
}
