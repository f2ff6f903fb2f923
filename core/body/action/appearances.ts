import type { JsonMap } from "../../ontology/json.ts";
import type { Simulation } from "../simulation.ts";
import type { ActionObserver, Doing } from "./doing.ts";

/** Fields that an action sets on its body only while it runs. The engine undoes them, so a crash leaves none behind. */
export class Appearances implements ActionObserver {
  readonly #shown = new Map<Doing, JsonMap>();
  /** The values to go back to, for each action whose fields are showing now. */
  readonly #covered = new Map<Doing, JsonMap>();

  constructor(private readonly simulation: Simulation) {}

  show(doing: Doing, values: JsonMap): void {
    const body = this.simulation.store.get(doing.actor.id)!;
    const covered = Object.fromEntries(Object.keys(values).map((name) => [name, body[name]]));
    this.#covered.set(doing, { ...covered, ...this.#covered.get(doing) });
    this.#shown.set(doing, { ...this.#shown.get(doing), ...values });
    this.simulation.world.set(body.id, values);
  }

  interrupted(doing: Doing): void {
    const covered = this.#covered.get(doing);
    if (this.#covered.delete(doing)) this.simulation.world.set(doing.actor.id, covered!);
  }

  resumed(doing: Doing): void {
    const shown = this.#shown.get(doing);
    if (shown) this.show(doing, shown);
  }

  ended(doing: Doing): void {
    this.interrupted(doing);
    this.#shown.delete(doing);
  }
}
