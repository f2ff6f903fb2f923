// Small pieces of behaviour that the plans share.
import { type Belief, distance, type Me } from "incarna";
import { Human, MoveTo, Region, Turn } from "incarna/concepts";

export type Room = Belief<typeof Region>;

/** Three thirds of a turn sweep the whole room with a field of view of 120°. */
export async function lookAround(me: Me<unknown>): Promise<void> {
  const start = Math.atan2(me.facing[1], me.facing[0]);
  for (const third of [1, 2, 3]) {
    const angle = start + third * 2 * Math.PI / 3;
    await me.do(Turn, { direction: [Math.cos(angle), Math.sin(angle)] });
    await me.wait(0.4);
  }
}

export function roomsByDistance(me: Me<unknown>): Room[] {
  return me.known(Region).sort((a, b) => distance(me.at, a.at!) - distance(me.at, b.at!));
}

/** Walks to the middle of a room and looks round it. False if there is no way there. */
export async function inspect(me: Me<unknown>, room: Room): Promise<boolean> {
  const walk = await me.do(MoveTo, { target: room.at!, within: 1.5 });
  if (walk.ok) await lookAround(me);
  return walk.ok;
}

/** The people who are in view and within so many metres. */
export function company(me: Me<unknown>, metres: number): Belief<typeof Human>[] {
  return me.known(Human).filter(({ sensed, at }) => sensed.now && at && distance(me.at, at) <= metres);
}

/** How experienced with fires someone looks: it is a part of their context that they share. */
export function experienceOf({ shared }: Belief<typeof Human>): number {
  return Number(Object(shared).experience ?? 0);
}
