import type { EntityRecord } from "../ontology/concept.ts";
import { Knowledge } from "./knowledge.ts";
import type { BodyEntity, Simulation } from "./simulation.ts";

/** The route knowledge of every body. */
export class Memories {
  readonly #knowledge = new WeakMap<BodyEntity, Knowledge>();

  constructor(private readonly simulation: Simulation) {}

  of(body: BodyEntity): Knowledge {
    if (!this.#knowledge.has(body)) this.#knowledge.set(body, new Knowledge(this.simulation.store, body));
    return this.#knowledge.get(body)!;
  }

  /** Lets a body and its mind know the true value of some fields, as an action does when it tries a door. */
  discover(body: BodyEntity, entity: EntityRecord, fields: readonly string[]): void {
    const { id, concept } = entity;
    const values = Object.fromEntries(fields.map((name) => [name, entity[name]]));
    this.of(body).learn(id, this.simulation.store.ontology.get(concept), values);
    this.simulation.tell(body.id, { type: "discovery", id, concept, values });
    this.simulation.trace("discovery", { agent: body.id, id, concept, values });
  }
}
