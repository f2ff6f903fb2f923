import { direction, distance, type Entity, type Steps, type Vec2 } from "incarna";
import { Body } from "incarna/concepts";
import type { Behaviour, Motion } from "./behaviours.ts";

/** How hard someone at no distance at all repels, as a share of full speed. */
const CLOSEST_URGE = 2;
/** For how many seconds it is taken on trust that a neighbour is still in view, or still hidden. */
const TRUSTED_SECONDS = 1;

interface Glance {
  id: string;
  noticed: boolean;
  time: number;
}

/** Only those in view or within reach count. Finding that out takes a tick, so the neighbours are checked in turn. */
export class Separation implements Behaviour {
  /** The body itself is one of them. */
  #near: Entity<typeof Body>[] = [];
  /** The oldest first. */
  #glances: Glance[] = [];

  constructor(private readonly motion: Motion, private readonly spacing: number) {}

  lookAround(): Steps | undefined {
    const { actor, world } = this.motion, glances = this.#glances;
    const near = this.#near = world.near(Body, actor.at, this.spacing);
    if (near.length < 2) return;
    const stranger = near.find(({ id }) => id !== actor.id && !glances.some((glance) => glance.id === id));
    if (stranger) return this.#glanceAt(stranger.id);
    const due = glances.find((glance) => world.time - glance.time >= TRUSTED_SECONDS && this.#isNear(glance));
    return due && this.#glanceAt(due.id);
  }

  wanted(): Vec2 {
    const { at } = this.motion.actor;
    let x = 0, z = 0;
    for (let index = 0; this.#near.length > 1 && index < this.#near.length; index++) {
      const other = this.#near[index];
      const away = this.#glances.some(({ id, noticed }) => noticed && id === other.id) && direction(other.at, at);
      if (!away) continue;
      const urge = CLOSEST_URGE * Math.max(0, 1 - distance(other.at, at) / this.spacing);
      x += away[0] * urge;
      z += away[1] * urge;
    }
    return [x, z];
  }

  *#glanceAt(id: string): Steps {
    const { actor, world } = this.motion;
    const located = yield* this.motion.locate(id);
    this.#near = world.near(Body, actor.at, this.spacing);
    this.#glances = this.#glances.filter((glance) => glance.id !== id && this.#isNear(glance));
    this.#glances.push({ id, noticed: located !== null && (located.seen || located.reach !== null), time: world.time });
  }

  #isNear({ id }: Glance): boolean {
    return this.#near.some((other) => other.id === id);
  }
}
