/** The part of `incarna/testing` that a sandboxed script gets. */
export { assert, assertEquals, assertNear } from "./assertions.ts";
export { defineTest } from "./test_definition.ts";
export type { Observations, ObservedAction, ObservedPercept } from "./observations.ts";
