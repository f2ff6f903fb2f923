import type { Concept, EntityRecord } from "../../ontology/concept.ts";
import type { Json } from "../../basics/json.ts";

export interface Wanted {
  plugin: string;
  entity: EntityRecord;
  field: string;
  value?: Json;
}

/** Fields that a plugin works out. Each is asked for only when a subscription names it, and at most once a tick. */
export class ComputedFields {
  readonly #wanted = new Map<string, Wanted>();

  constructor(private readonly pluginFor: (concept: Concept, field: string) => string | undefined) {}

  isComputed(concept: Concept, field: string): boolean {
    return concept.fields[field].computed === true && this.pluginFor(concept, field) !== undefined;
  }

  want(entity: EntityRecord, concept: Concept, field: string): void {
    const key = `${entity.id}/${field}`;
    if (!this.#wanted.has(key)) this.#wanted.set(key, { plugin: this.pluginFor(concept, field)!, entity, field });
  }

  /** This tick's requests. The engine fills in each `value`. */
  wanted(): Wanted[] {
    return [...this.#wanted.values()];
  }

  valueOf(entity: EntityRecord, field: string): Json {
    return this.#wanted.get(`${entity.id}/${field}`)?.value ?? null;
  }

  clear(): void {
    this.#wanted.clear();
  }
}
