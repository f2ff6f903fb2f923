import { type Concept, isA } from "../../ontology/concept.ts";
import { Body } from "../../ontology/kernel/body.ts";
import { Door, Region } from "../../ontology/kernel/building.ts";
import { Hazard, Prop } from "../../ontology/kernel/things.ts";
import type { Ontology } from "../../ontology/ontology.ts";
import type { ComputedFields } from "./computed_fields.ts";
import { Reading } from "./reading.ts";
import type { Senses } from "./senses.ts";
import type { Subscription } from "./subscriptions.ts";

/** Plans are shared only to save work, so starting afresh at this many costs nothing else. */
const MAX_PLANS_KEPT = 1024;

/** What one subscription needs of the entities of one concept. */
export interface FieldPlan {
  /** For each of the run's senses, the fields that it yields. It is not worth trying if there are none. */
  bySense: string[][];
  /** The fields that go into percepts. */
  reported: string[];
  /** Those that its conditions test. */
  tested: string[];
  /** Those of both that a plugin must work out. */
  computed: string[];
  /** What a body keeps of it for finding its way: a place that changes all the time, one that lasts, or more. */
  teaches: "mover" | "place" | "route";
  /** A fire is noticed by its edge. Anything else has to have its middle in view. */
  isWide: boolean;
  /** It may be a part of the building, which does not hide itself. */
  mayObstruct: boolean;
}

/** A plan for a subscription's concept and each below it, and the senses that any of them needs. */
export class FieldPlans {
  readonly needsSense: boolean[];
  readonly #unsensed = new Map<Concept, Reading>();
  #lastConcept: Concept | undefined;
  #last: Reading | undefined;

  constructor(plans: ReadonlyMap<Concept, FieldPlan>, senses: Senses) {
    for (const [concept, plan] of plans) this.#unsensed.set(concept, new Reading(plan, []));
    this.needsSense = senses.all.map(({ index }) =>
      [...plans.values()].some(({ bySense }) => bySense[index].length > 0)
    );
  }

  /** The reading of no sense at all, from which the others follow. Undefined for a concept that is not wanted. */
  unsensed(concept: Concept): Reading | undefined {
    if (concept !== this.#lastConcept) this.#last = this.#unsensed.get(this.#lastConcept = concept);
    return this.#last;
  }
}

/** Works out, once for each kind of subscription, which senses it needs and what each will yield. */
export class FieldPlanner {
  readonly #plans = new Map<string, FieldPlans>();

  constructor(
    private readonly ontology: Ontology,
    private readonly senses: Senses,
    private readonly computed: ComputedFields,
  ) {}

  for({ concept, fields, where = {} }: Subscription): FieldPlans {
    const tested = Object.keys(where);
    const key = JSON.stringify([concept.name, fields, tested]);
    if (!this.#plans.has(key)) {
      if (this.#plans.size === MAX_PLANS_KEPT) this.#plans.clear();
      const below = this.ontology.all("entity").filter((other) => isA(other, concept));
      const plans = new Map(below.map((other) => [other, this.#plan(other, fields, tested)]));
      this.#plans.set(key, new FieldPlans(plans, this.senses));
    }
    return this.#plans.get(key)!;
  }

  #plan(concept: Concept, fields: readonly string[] | undefined, tested: string[]): FieldPlan {
    const isComputed = (name: string): boolean => this.computed.isComputed(concept, name);
    const reported = [...new Set(fields ?? Object.keys(concept.fields).filter((name) => !isComputed(name)))];
    const needed = [...new Set([...reported, ...tested])];
    const bySense = this.senses.all.map((sense) =>
      needed.filter((name) => this.senses.perceives(sense.name, concept, name))
    );
    const shapesRoutes = [Hazard, Door, Region].some((other) => isA(concept, other));
    const teaches = shapesRoutes ? "route" : isA(concept, Body) ? "mover" : "place";
    const [isWide, mayObstruct] = [isA(concept, Hazard), !isA(concept, Body) || isA(concept, Prop)];
    return { bySense, reported, tested, computed: needed.filter(isComputed), teaches, isWide, mayObstruct };
  }
}
