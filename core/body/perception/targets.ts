import type { Vec3 } from "../../basics/space.ts";
import { type Concept, type EntityRecord, isA } from "../../ontology/concept.ts";
import { Body } from "../../ontology/kernel/body.ts";
import { Hazard, Prop } from "../../ontology/kernel/things.ts";
import type { Change, Store } from "../../wire/store.ts";
import { aimAt } from "../aim.ts";
import type { Sighting } from "./reports.ts";
import { TargetGrid } from "./target_grid.ts";

const ORIGIN: Vec3 = [0, 0, 0];

/** An entity as the senses need it: small, and of one shape whatever its concept. */
export class Target {
  /** How far above its base a line of sight ends. */
  aimHeight = 0.5;
  isRemoved = false;
  /** The last attempt by one sensor of one observer to try it, and the probe that came of that, if any. */
  triedIn = 0;
  probe = 0;
  /** While a look is being reported: what its subscription knows of this. */
  sighting: Sighting | undefined = undefined;
  /** A fire is noticed by its edge. Anything else has to have its middle in view. */
  readonly isWide: boolean;
  /** Its id, if it may be a part of the building, which does not hide itself. */
  readonly obstacle: string | undefined;

  constructor(readonly entity: EntityRecord, readonly slot: number, readonly concept: Concept) {
    this.isWide = isA(concept, Hazard);
    this.obstacle = isA(concept, Body) && !isA(concept, Prop) ? undefined : entity.id;
  }
}

/** Follows the store with a Target for each entity, and a grid for each concept that anyone looks for. */
export class Targets {
  /** Rises whenever an entity is added, removed or put somewhere else. Walking does not count. */
  displacements = 0;
  readonly #bySlot: Target[] = [];
  readonly #grids = new Map<string, TargetGrid>();

  constructor(private readonly store: Store) {
    store.listen((change, entity) => this.#follow(change, entity), { moves: false });
  }

  inSlot(slot: number): Target {
    return this.#bySlot[slot];
  }

  of(entity: { readonly id: string }): Target {
    return this.#bySlot[this.store.slotOf(entity)];
  }

  gridOf({ name }: Concept): TargetGrid {
    if (!this.#grids.has(name)) {
      const members = (): Target[] => Array.from(this.store.named(name), (entity) => this.of(entity));
      this.#grids.set(name, new TargetGrid(this.store.poses, members));
    }
    return this.#grids.get(name)!;
  }

  #follow(change: Change, entity: EntityRecord): void {
    if (change[0] === "set") {
      const { at, height, size, posture, sill } = change[2];
      if (at) this.displacements++;
      if ([height, size, posture, sill].some((value) => value !== undefined)) measure(this.of(entity));
      return;
    }
    const [slot, concept] = [this.store.slotOf(entity), this.store.ontology.get(entity.concept)];
    if (change[0] === "add") measure(this.#bySlot[slot] = new Target(entity, slot, concept));
    else this.#bySlot[slot].isRemoved = true;
    for (const name of concept.lineage) this.#grids.get(name)?.forgetMembers();
    this.displacements++;
  }
}

function measure(target: Target): void {
  const { height, size, posture, sill } = target.entity;
  target.aimHeight = aimAt({ at: ORIGIN, height, size, posture, sill })[1];
}
