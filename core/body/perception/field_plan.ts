import { type Concept, isA } from "../../ontology/concept.ts";
import type { JsonMap } from "../../basics/json.ts";
import type { Ontology } from "../../ontology/ontology.ts";
import type { ComputedFields } from "./computed_fields.ts";
import type { Senses } from "./senses.ts";
import type { Subscription } from "./subscriptions.ts";

/** What one subscription needs of the entities of one concept. */
export interface FieldPlan {
  /** For each sense worth trying, the fields that it yields. */
  bySense: Map<string, string[]>;
  /** The fields that go into percepts. */
  reported: string[];
  /** Those that a plugin must work out. */
  computed: string[];
}

/** Works out, once for each kind of subscription, which senses it needs and what each will yield. */
export class FieldPlans {
  readonly #plans = new Map<string, Map<string, FieldPlan>>();

  constructor(
    private readonly ontology: Ontology,
    private readonly senses: Senses,
    private readonly computed: ComputedFields,
  ) {}

  /** A plan for the subscription's concept and for each below it, by name. */
  for({ concept, fields, where = {} }: Subscription): Map<string, FieldPlan> {
    const key = JSON.stringify([concept.name, fields, Object.keys(where)]);
    if (!this.#plans.has(key)) {
      const below = this.ontology.all("entity").filter((other) => isA(other, concept));
      this.#plans.set(key, new Map(below.map((other) => [other.name, this.#plan(other, fields, where)])));
    }
    return this.#plans.get(key)!;
  }

  #plan(concept: Concept, fields: readonly string[] | undefined, where: JsonMap): FieldPlan {
    const reported = [
      ...fields ?? Object.keys(concept.fields).filter((name) => !this.computed.isComputed(concept, name)),
    ];
    const needed = [...new Set([...reported, ...Object.keys(where)])];
    const bySense = new Map<string, string[]>();
    for (const sense of this.senses.sensors.keys()) {
      const yielded = needed.filter((name) => this.senses.perceives(sense, concept, name));
      if (yielded.length > 0) bySense.set(sense, yielded);
    }
    return { bySense, reported, computed: needed.filter((name) => this.computed.isComputed(concept, name)) };
  }
}
