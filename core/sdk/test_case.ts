import type { JsonMap } from "../basics/json.ts";
import type { Ontology } from "../ontology/ontology.ts";
import type { TraceRecord } from "../wire/report.ts";
import type { Scenario } from "./scenario.ts";

/** A small scenario and the check of what happened in it, as `defineTest` makes them. Both run in the sandbox. */
export interface TestCase {
  readonly kind: "test";
  name: string;
  scenario: Scenario;
  seconds: number;
  seed: number;
  set: JsonMap;
  check(trace: readonly TraceRecord[], ontology: Ontology): unknown;
}
