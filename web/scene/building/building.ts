import { Group, type Raycaster } from "three";
import type { Layout } from "../../../core/wire/layout.ts";
import type { Replica } from "../../model/replica.ts";
import type { Hit } from "../batch.ts";
import type { Moment } from "../moment.ts";
import { Site } from "../site.ts";
import { Cutaway } from "./cutaway.ts";
import { Doors } from "./doors.ts";
import { Floors } from "./floors.ts";
import { RegionNames } from "./region_names.ts";
import { Walls } from "./walls.ts";

/** Everything that is drawn from the layout, built again when that changes. */
export class Building extends Group {
  readonly #floors = new Floors();
  readonly #walls = new Walls();
  readonly #doors = new Doors();
  readonly #names = new RegionNames();
  #world: Replica | undefined;
  /** Null once a floor, wall or region has changed, since a new colour or name leaves the layout as it was. */
  #layout: Layout | null = null;
  #site!: Site;
  #cutaway!: Cutaway;

  constructor() {
    super();
    this.add(this.#floors, this.#walls, this.#doors, this.#names);
  }

  /** Catches up with the world. Call it before `draw`. */
  survey(world: Replica): Site {
    if (world !== this.#world) {
      world.store.listen((_, { concept }) => {
        if (world.store.ontology.isA(concept, "Span")) this.#layout = null;
      });
    }
    if (world.layout !== this.#layout) this.#rebuild(world);
    this.#world = world;
    return this.#site;
  }

  draw(moment: Moment): void {
    if (this.#cutaway.update(moment)) this.#walls.draw();
    this.#doors.draw(moment);
  }

  pick(raycaster: Raycaster): Hit[] {
    return [...this.#walls.pick(raycaster), ...this.#doors.pick(raycaster)];
  }

  #rebuild(world: Replica): void {
    this.#layout = world.layout;
    this.#site = new Site(world);
    this.#cutaway = new Cutaway(world.layout, this.#site);
    for (const part of [this.#floors, this.#walls, this.#doors, this.#names]) {
      part.rebuild(world, this.#site, this.#cutaway);
    }
  }
}
