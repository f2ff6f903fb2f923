// The fire crew: a leader who decides, and members who carry out orders.
import type { Me, Position } from "incarna";
import {
  Agree,
  Door,
  Drop,
  Express,
  Extinguish,
  Failure,
  FipaQuery,
  FipaRequest,
  Fire,
  Human,
  Inform,
  MoveTo,
  Order,
  PickUp,
  Query,
  Region,
  Turn,
  Unlock,
} from "incarna/concepts";
import { ATTACK_FIRE, CHILD, SAVE_CHILD } from "./concepts.ts";
import { HUDDLE, LAWN } from "./street.ts";

const RUN = 2.2;
const BRIEFING =
  "Listen up. The house is thought to be empty. The fire is in the kitchen, so we go in by the front door, " +
  "keep low, and attack it from the hall. Nobody goes anywhere alone, and you report to me when it is done.";

export async function leader(me: Me<{ reckless: boolean }>): Promise<void> {
  const signs = me.attend(Express, { where: { fear: { above: 0.5 } } });
  const huddle = me.goal(
    "brief the crew",
    () => me.say(Order, { to: ["rescuer", "sprayer"], about: "stand by", text: BRIEFING }),
  );
  const distress = await Promise.race([signs.next(), huddle.then(() => null)]);

  let room: string | null = null;
  if (distress) {
    // Her words may have been lost, but what he saw of her is enough to break off for.
    await signs.next({ timeout: 4 });
    huddle.drop();
    room = (await me.goal("find out what is wrong", () => askWhatIsWrong(me, distress.actor!))).value ?? null;
    await me.goal("rejoin the crew", () => me.do(MoveTo, { target: HUDDLE, within: 0.6, speed: RUN }));
    await me.do(Turn, { towards: "rescuer" });
  }

  const orders = [...room ? [["rescuer", SAVE_CHILD, room]] : [], ["sprayer", ATTACK_FIRE, "kitchen"]];
  for (const [member, task, place] of me.params.reckless ? orders.reverse() : orders) {
    await me.goal(`have the ${member} ${task}`, async () => {
      const talk = me.converse(FipaRequest, { with: member });
      await talk.say(Order, {
        about: task,
        value: place,
        text: `${task[0].toUpperCase()}${task.slice(1)}, in the ${place}!`,
      });
      while (await talk.hear());
    });
  }
}

/** The room in which the child is, if that is what is wrong. */
async function askWhatIsWrong(me: Me<unknown>, person: string): Promise<string | null> {
  await me.do(MoveTo, { target: person, within: 0.8, speed: RUN });
  const talk = me.converse(FipaQuery, { with: person });
  await talk.say(Query, { about: "trouble", text: "What's wrong?" });
  const answer = await talk.hear();
  return answer?.about === CHILD ? String(answer.value) : null;
}

/** Takes one order, carries it out, and reports back. */
export async function crewMember(me: Me<unknown>): Promise<void> {
  await me.recallFloorPlan();
  const talk = await me.invited(FipaRequest, { timeout: 240 });
  if (!talk) return;
  const { about: task, value: place } = talk.opening;
  await talk.say(Agree, { text: "On my way." });
  const room = me.known(Region, String(place))!.at!;
  const { value: done } = await me.goal(task, () => task === SAVE_CHILD ? bringOut(me, room) : putOut(me, room));
  await me.do(MoveTo, { target: HUDDLE, within: 2, speed: RUN });
  if (done) {
    await talk.say(Inform, {
      about: task,
      value: "done",
      text: task === SAVE_CHILD ? "The child is out." : "Fire's out.",
    });
  } else await talk.say(Failure, { about: task });
}

/** Goes somewhere, forcing any door that turns out to be locked. */
async function forceWay(me: Me<unknown>, target: Position): Promise<boolean> {
  while (!(await me.do(MoveTo, { target, within: 1.5, speed: RUN })).ok) {
    const door = me.known(Door).find(({ locked }) => locked);
    if (!door || !(await me.do(Unlock, { door })).ok) return false;
  }
  return true;
}

async function lookFor<Found>(me: Me<unknown>, find: () => Found | undefined): Promise<Found | undefined> {
  for (const direction of [[1, 0], [0, 1], [-1, 0], [0, -1]] as const) {
    if (await me.until(find, { timeout: 0.4 })) break;
    await me.do(Turn, { direction });
  }
  return find();
}

async function bringOut(me: Me<unknown>, room: Position): Promise<boolean> {
  me.attend(Human, { where: { posture: "lying" } });
  const victim = await forceWay(me, room) && await lookFor(me, () => me.known(Human).at(0));
  if (!victim) return false;
  await me.do(MoveTo, { target: victim });
  return (await me.do(PickUp, { item: victim })).ok &&
    (await me.do(MoveTo, { target: LAWN, within: 0.6, speed: RUN })).ok &&
    (await me.do(Drop, { item: victim })).ok;
}

async function putOut(me: Me<unknown>, room: Position): Promise<boolean> {
  const located = (): { id: string } | undefined => me.known(Fire).find(({ at }) => at);
  await me.goal("find the fire", () => forceWay(me, room), { while: () => !located() });
  const fire = await lookFor(me, located);
  if (!fire) return false;
  await me.do(MoveTo, { target: fire, within: 1.3 });
  return (await me.do(Extinguish, { fire, tool: me.holding[0] })).ok;
}
