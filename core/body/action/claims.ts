import { gap } from "../../ontology/kernel/extent.ts";
import { Random } from "../../ontology/random.ts";
import type { Simulation } from "../simulation.ts";
import type { ActionObserver, Doing } from "./doing.ts";

/** Those whose distances differ by less than this, in metres, are equally near. */
const TIE = 0.05;

/** Gives an entity to one action at a time. The first to ask wins; in one tick, the nearest; among those, a lot. */
export class Claims implements ActionObserver {
  readonly #holders = new Map<string, Doing>();
  #bids = new Map<string, Doing[]>();

  constructor(private readonly simulation: Simulation) {}

  bid(doing: Doing, id: string): void {
    this.#bids.set(id, [...this.#bids.get(id) ?? [], doing]);
  }

  award(): void {
    for (const [id, bidders] of this.#bids) {
      const winner = this.#holders.get(id) ?? this.#choose(id, bidders.filter(({ state }) => state !== "ended"));
      if (winner) this.#holders.set(id, winner);
      for (const doing of bidders) doing.inform({ type: "answer", answer: doing === winner });
    }
    this.#bids.clear();
  }

  ended(doing: Doing): void {
    for (const [id, holder] of this.#holders) if (holder === doing) this.#holders.delete(id);
  }

  #choose(id: string, bidders: Doing[]): Doing | undefined {
    const { store, seed, tick } = this.simulation;
    const entity = store.get(id);
    if (!entity || bidders.length === 0) return undefined;
    const nearest = Math.min(...bidders.map(({ actor }) => gap(actor, entity)));
    return new Random(seed, `claim/${tick}/${id}`).pick(
      bidders.filter(({ actor }) => gap(actor, entity) <= nearest + TIE),
    );
  }
}
