import type { Json, Me, Position, Stage, Vec2, Vec3 } from "incarna";
import { Human, MoveTo } from "incarna/concepts";

/** Between centres, in metres: just clear of touching, so that 3 persons/m² fit. */
const SPACING = 0.41;
const MAX_PLACING_TRIES = 1_000_000;

/** One test: a building with people in it, and a measurement of what they do. */
export interface Trial {
  /** The range to be met, in words. */
  wanted: string;
  build(stage: Stage, params: { sight: number }): void;
  measure(stage: Stage): Promise<{ inRange: boolean; [figure: string]: Json }>;
}

/** Walks to a place and leaves the world there. */
export async function walker(me: Me<unknown>, { to, within }: { to: Position; within: number }): Promise<void> {
  await me.do(MoveTo, { target: to, within });
  await me.leave();
}

/** Random places in a rectangle, each with room for a person. */
export function placesIn(stage: Stage, count: number, [x0, z0]: Vec2, [x1, z1]: Vec2): Vec2[] {
  const places: Vec2[] = [];
  for (let tries = 0; places.length < count; tries++) {
    if (tries === MAX_PLACING_TRIES) throw new Error(`There is room for only ${places.length} of ${count} people.`);
    const [x, z] = [stage.random.uniform(x0, x1), stage.random.uniform(z0, z1)];
    if (places.every((other) => (other[0] - x) ** 2 + (other[1] - z) ** 2 >= SPACING ** 2)) places.push([x, z]);
  }
  return places;
}

export function addWalkers(stage: Stage, places: readonly Vec2[], goal: (from: Vec2) => Vec2, within = 0.5): void {
  for (const at of places) stage.add(Human, { at, mind: "walker", args: { to: goal(at), within } });
}

/** Shows everyone to `look` every so many seconds, or every tick for 0, until nobody is left. */
export async function untilEmpty(
  stage: Stage,
  seconds: number,
  look: (people: readonly { id: string; at: Vec3 }[]) => void,
): Promise<void> {
  while (true) {
    const people = stage.all(Human);
    look(people);
    if (people.length === 0) return;
    await stage.wait(seconds);
  }
}

export function rounded(value: number, digits = 2): number {
  return Number(value.toFixed(digits));
}
