import type { Me } from "incarna";
import { Alarm, Drop, Fire, MoveTo, Region, Smoke, Turn } from "incarna/concepts";
import { escape, fightFire } from "./emergency.ts";
import { company, inspect, lookAround, roomsByDistance } from "./habits.ts";
import { mindOthers, type Rules } from "./social.ts";

/** How long an undisturbed person's part in the story lasts, in seconds. */
const QUIET_SECONDS = 90;
const RESUMED_SECONDS = 10;

/** Potters about until something tells of a fire, deals with that, and goes back to pottering if it is over. */
export async function resident(me: Me<Rules>, { hesitates }: { hesitates: number }): Promise<void> {
  await me.recallFloorPlan();
  const home = me.region!;
  const visited = new Set<string>();
  me.goal("remember the way", async () => {
    while (await me.until(() => me.region && !visited.has(me.region))) visited.add(me.region!);
  });

  if (!(await potterUntilAlarmed(me, home))) return me.report("outcome", "unaware");
  me.context.mood = "alarmed";
  const emergency = await me.goal("deal with the fire", async () => {
    mindOthers(me);
    await me.goal("see what the others do", () => watchOthers(me), { timeout: hesitates });
    if ((await me.goal("escape", () => escape(me))).value) return "escaped";
    if (me.known(Fire).length > 0 && !(await me.goal("fight the fire", () => fightFire(me))).value) return "trapped";
    for (const room of roomsByDistance(me).filter(({ id }) => !visited.has(id))) {
      await me.goal(`check room ${room.id}`, () => inspect(me, room));
    }
    return me.known(Fire).length === 0 ? "resumed" : "trapped";
  });

  me.report("outcome", emergency.value!);
  if (emergency.value === "escaped") return;
  for (const item of me.holding) await me.do(Drop, { item });
  await me.goal("go back", () => me.do(MoveTo, { target: me.known(Region, home)!.at!, within: 2 }));
  if (emergency.value === "trapped") return;
  me.context.mood = "calm";
  await me.goal("potter about", () => potter(me, home), { timeout: RESUMED_SECONDS });
}

/** The alarm, the sight of flames or the smell of smoke will each do. */
async function potterUntilAlarmed(me: Me<Rules>, home: string): Promise<boolean> {
  const warning = await me.goal("go about the day", () => {
    me.goal("potter about", () => potter(me, home));
    me.attend(Smoke, { fields: ["odour"] });
    return Promise.race([me.notice(Alarm), me.until(() => me.known(Fire).length + me.known(Smoke).length > 0)]);
  }, { timeout: QUIET_SECONDS });
  return warning.ok;
}

async function watchOthers(me: Me<Rules>): Promise<void> {
  while (true) {
    const [other] = company(me, Infinity);
    if (other) await me.do(Turn, { towards: other });
    else await me.goal("look for them", () => lookAround(me), { while: () => company(me, Infinity).length === 0 });
  }
}

async function potter(me: Me<Rules>, room: string): Promise<void> {
  const { from, to } = me.known(Region, room)!;
  const somewhere = (axis: 0 | 2): number => me.random.uniform(from![axis] + 2, to![axis] - 2);
  while (true) {
    await me.do(MoveTo, { target: [somewhere(0), somewhere(2)], within: 0.8, speed: 0.8 });
    await me.wait(me.random.uniform(1, 4));
  }
}
