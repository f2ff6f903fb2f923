// The four rules by which people in an emergency take account of each other.
import type { Me } from "incarna";
import {
  Agree,
  Door,
  Extinguisher,
  FipaRequest,
  HandOver,
  HoldDoor,
  Human,
  Inform,
  OpenDoor,
  Refuse,
  Request,
  Turn,
} from "incarna/concepts";
import { company, experienceOf } from "./habits.ts";

export interface Rules {
  watchFailures: boolean;
  holdDoors: boolean;
  tellOfLocks: boolean;
  handOver: boolean;
}

const TALKING_DISTANCE = 6;
const GLANCE_SECONDS = 0.3;
const TAKE_IT = "take the extinguisher";
/** Courtesy interrupts whatever walk is under way, which resumes afterwards. */
const URGENT = { priority: 1 };

/** Starts the rules, which run beside the current goal for as long as it lasts. */
export function mindOthers(me: Me<Rules>): void {
  /** Beliefs about others' beliefs: "<person>/<door>" for each who is thought to know that a door is locked. */
  const aware = new Set<string>();
  me.attend(Human, { fields: ["at", "region", "shared"] });
  me.goal("listen", () => listen(me, aware));
  me.goal("answer requests", () => takeExtinguisherWhenAsked(me));
  if (me.params.watchFailures) me.goal("watch the doors", () => learnFromFailures(me, aware));
  if (me.params.holdDoors) me.goal("hold doors", () => holdDoors(me));
  if (me.params.tellOfLocks) me.goal("warn others", () => tellOfLocks(me, aware));
}

/** Rule 1: someone who is seen to fail at a door has found it locked. Routes through it are then given up. */
async function learnFromFailures(me: Me<Rules>, aware: Set<string>): Promise<void> {
  for await (const { type, ok, actor, values: { door } } of me.attend(OpenDoor)) {
    if (type !== "ended" || ok) continue;
    me.believe(Door, door!, { locked: true });
    aware.add(`${actor}/${door}`);
  }
}

/** Rule 2: on opening a door, look back, and hold it for someone who is behind. */
async function holdDoors(me: Me<Rules>): Promise<void> {
  const opened = new Set<string>();
  const justOpened = (): string | undefined => me.known(Door).find(({ id, open }) => open && !opened.has(id))?.id;
  while (true) {
    await me.until(justOpened);
    const door = justOpened()!;
    opened.add(door);
    const lastSeenHere = me.known(Human).findLast(({ region }) => region === me.region);
    if (!lastSeenHere) continue;
    const back = [-me.facing[0], -me.facing[1]] as const;
    await me.do(Turn, { direction: back }, URGENT);
    await me.wait(GLANCE_SECONDS);
    const [behind] = company(me, 2 * TALKING_DISTANCE).filter(({ region }) => region === lastSeenHere.region);
    if (behind) await me.do(HoldDoor, { door, for: behind }, URGENT);
  }
}

/** Rule 3: tell of a locked door, but only those who are believed not to know. */
async function tellOfLocks(me: Me<Rules>, aware: Set<string>): Promise<void> {
  const unaware = (door: string): string[] =>
    company(me, TALKING_DISTANCE).map(({ id }) => id).filter((id) => !aware.has(`${id}/${door}`));
  const news = (): string | undefined => me.known(Door).find(({ id, locked }) => locked && unaware(id).length > 0)?.id;
  while (true) {
    await me.until(news);
    const door = news();
    // What was heard in the same tick may show that everyone knows.
    if (door === undefined) continue;
    const { heardBy, ok } = await me.say(Inform, {
      to: unaware(door),
      about: door,
      value: "locked",
      text: "That door's locked!",
    });
    for (const id of heardBy) aware.add(`${id}/${door}`);
    if (!ok) await me.wait(10);
  }
}

async function listen(me: Me<Rules>, aware: Set<string>): Promise<void> {
  for await (const { actor, values: { about, to } } of me.attend(Inform, { where: { value: "locked" } })) {
    me.believe(Door, about!, { locked: true });
    for (const id of [actor, ...to!]) aware.add(`${id}/${about}`);
  }
}

/** Rule 4: give the extinguisher to someone more experienced. True if it changed hands. */
export async function offerExtinguisher(me: Me<Rules>, item: string): Promise<boolean> {
  const [expert] = company(me, TALKING_DISTANCE).sort((a, b) => experienceOf(b) - experienceOf(a));
  if (!me.params.handOver || !expert || experienceOf(expert) <= Number(me.context.experience)) return false;
  const talk = me.converse(FipaRequest, { with: expert });
  await talk.say(Request, { about: TAKE_IT, text: "Here, you take it!" });
  if ((await talk.hear())?.concept !== Agree.name) return false;
  const { ok } = await me.do(HandOver, { with: expert, role: "giver", item }, URGENT);
  if (ok) me.believe(Extinguisher, item, { heldBy: expert.id });
  return ok;
}

async function takeExtinguisherWhenAsked(me: Me<Rules>): Promise<void> {
  while (true) {
    const talk = (await me.invited(FipaRequest))!;
    if (talk.opening.about !== TAKE_IT || me.holding.length > 0) await talk.say(Refuse, {});
    else if ((await talk.say(Agree, {})).ok) {
      const { ok } = await me.do(HandOver, { with: talk.others, role: "receiver" }, URGENT);
      if (ok) await talk.say(Inform, { about: TAKE_IT, value: "done", text: "Got it." });
    }
  }
}
