import { checkOptions } from "../ontology/check_values.ts";
import type { Concept, ValuesOf } from "../ontology/concept.ts";
import type { JsonMap } from "../basics/json.ts";
import type { Ontology } from "../ontology/ontology.ts";
import type { Delivery, Outcome, PerceptNotice } from "../wire/notices.ts";
import type { TraceRecord } from "../wire/report.ts";

export type ObservedPercept<C extends Concept = Concept> = Omit<PerceptNotice, "values"> & {
  agent: string;
  values: Partial<ValuesOf<C>>;
};

export type ObservedAction<C extends Concept = Concept> = Outcome & Partial<Delivery> & {
  agent: string;
  concept: string;
  args: ValuesOf<C>;
  /** When it ended, in simulated seconds. */
  t: number;
};

/** What has happened in a run so far, oldest first. A concept, or its name, stands for those below it too. */
export class Observations {
  constructor(readonly trace: readonly TraceRecord[], private readonly ontology: Ontology) {}

  get metrics(): JsonMap {
    const reports = this.trace.filter(({ kind }) => kind === "metric");
    return Object.fromEntries(reports.map(({ agent, key, value }) => [agent ? `${agent}.${key}` : key, value!]));
  }

  /** What reached the minds. */
  percepts<C extends Concept>(
    concept: C | string,
    filter: Partial<Pick<ObservedPercept, "agent" | "id" | "type" | "sense">> = {},
  ): ObservedPercept<C>[] {
    checkOptions(filter, ["agent", "id", "type", "sense"], "percepts");
    return this.#matching("percept", concept, filter) as unknown as ObservedPercept<C>[];
  }

  /** The actions and acts that have ended, parts of others included. */
  actions<C extends Concept>(concept: C | string, filter: { agent?: string; ok?: boolean } = {}): ObservedAction<C>[] {
    checkOptions(filter, ["agent", "ok"], "actions");
    const scheduled = this.#matching("action", concept, { state: "scheduled" });
    const args = new Map(scheduled.map((record) => [record.action, record.args]));
    const ended = this.#matching("action", concept, { ...filter, state: "ended" });
    return ended.map((record) => ({ ...record, args: args.get(record.action) })) as unknown as ObservedAction<C>[];
  }

  events<C extends Concept>(concept: C | string): (ValuesOf<C> & { t: number })[] {
    return this.#matching("event", concept, {}) as unknown as (ValuesOf<C> & { t: number })[];
  }

  rows(table: string): JsonMap[] {
    return this.trace.filter((record) => record.kind === "row" && record.table === table).map(({ values }) =>
      values as JsonMap
    );
  }

  #matching(kind: string, concept: Concept | string, filter: Record<string, unknown>): TraceRecord[] {
    const wanted = this.ontology.get(typeof concept === "string" ? concept : concept.name);
    const conditions = Object.entries(filter).filter(([, value]) => value !== undefined);
    return this.trace.filter((record) =>
      record.kind === kind && this.ontology.isA(record.concept as string, wanted) &&
      conditions.every(([key, value]) => record[key] === value)
    );
  }
}
