// Small pieces of behaviour that the roles share.
import type { Belief, JsonMap, Me, Vec3 } from "incarna";
import { type Human, MoveTo, Turn } from "incarna/concepts";
import { act, type Behaviour, type Live, sequence } from "incarna/minds";

/** The part of someone's context that shows. */
export function looks({ shared }: Belief<typeof Human>): JsonMap {
  return Object(shared);
}

/** Shows what the agent is at for as long as the behaviour lasts, however it ends. */
export function showing(activity: string, behaviour: Behaviour): Behaviour {
  return async (me) => {
    me.context.doing = activity;
    try {
      return await behaviour(me);
    } finally {
      // What displaced this behaviour may have put up its own sign already.
      if (me.context.doing === activity) me.context.doing = null;
    }
  };
}

/** A random place between two distances from a centre, within an arc (in radians) about a heading. */
export function around(me: Me, [x, y, z]: Vec3, [near, far]: number[], heading = 0, arc = 2 * Math.PI): Vec3 {
  const [metres, angle] = [me.random.uniform(near, far), heading + arc * me.random.uniform(-0.5, 0.5)];
  return [x + metres * Math.cos(angle), y, z + metres * Math.sin(angle)];
}

export function standAt(name: string, place: Live<Vec3>, towards: Vec3, within = 0.6): Behaviour {
  const walk = act(MoveTo, (me) => ({ target: typeof place === "function" ? place(me) : place, within }));
  return sequence(name, walk, act(Turn, { towards }));
}
