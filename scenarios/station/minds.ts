import type { Me } from "incarna";
import { Blast, Farewell, FipaQuery, Flee, Greet, Inform, MoveTo, Query, Refuse, Turn } from "incarna/concepts";

interface Watch {
  /** What the person's watch says, or null if they have none. */
  time: string | null;
}

/** How long anyone lingers for something to happen, in seconds. */
const PATIENCE = 12;

/** Does something, unless a blast comes first: then it is broken off, even in mid-sentence, to get away. */
async function unlessBlast(me: Me<unknown>, name: string, plan: () => Promise<void>): Promise<void> {
  const activity = me.goal(name, plan);
  const watch = me.goal("stay alert", () => me.notice(Blast));
  const blast = await Promise.race([activity.then(() => null), watch.then(({ value }) => value)]);
  activity.drop();
  watch.drop();
  if (!blast) return;
  me.context.mood = "afraid";
  await me.goal("get away", () => me.do(Flee, { target: blast.at!, distance: 12, seconds: 6 }));
}

export async function asker(me: Me<unknown>): Promise<void> {
  let toldBy: string | null = null;
  await unlessBlast(me, "learn the time", async () => {
    await me.wait(1);
    const greeted = (await me.say(Greet, { to: "mike", text: "Excuse me!" })).ok &&
      await me.hear(Greet, { from: "mike", timeout: 4 });
    if (greeted) {
      const talk = me.converse(FipaQuery, { with: "mike" });
      await talk.say(Query, { about: "time" });
      const answer = await talk.hear();
      if (answer?.concept === Inform.name) toldBy = answer.from;
      await me.say(Farewell, { to: "mike", text: toldBy ? "Thank you!" : "Thanks anyway." });
    }
    if (toldBy) return;
    const help = await me.hear(Inform, { where: { about: "time" }, timeout: PATIENCE });
    if (!help) return;
    toldBy = help.from;
    await me.do(Turn, { towards: help.from });
    await me.say(Farewell, { to: help.from, text: "Oh, thank you!" });
  });
  me.report("learnedTime", toldBy !== null);
  me.report("toldBy", toldBy);
}

export function passerby(me: Me<unknown>, { time }: Watch): Promise<void> {
  return unlessBlast(me, "be polite", async () => {
    const greeting = await me.hear(Greet, { where: { to: me.id }, timeout: PATIENCE });
    if (!greeting) return;
    await me.do(Turn, { towards: greeting.from });
    await me.say(Greet, { to: greeting.from, text: "Yes?" });
    const talk = await me.invited(FipaQuery, { timeout: PATIENCE });
    if (!talk) return;
    if (talk.opening.about === "time" && time) {
      await talk.say(Inform, { about: "time", value: time, text: `It's ${time}.` });
    } else await talk.say(Refuse, { about: talk.opening.about, text: "Sorry, I don't know." });
    await me.hear(Farewell, { timeout: 4 });
  });
}

/** Helps out someone whom he overhears asking in vain. */
export function bystander(me: Me<unknown>, { time }: Watch): Promise<void> {
  return unlessBlast(me, "wait for a train", async () => {
    const refusal = await me.hear(Refuse, { where: { about: "time" }, timeout: PATIENCE });
    if (!refusal || !time) return;
    const [asker] = refusal.to;
    await me.goal(`help ${asker}`, async () => {
      await me.do(MoveTo, { target: asker, within: 0.9 });
      await me.say(Inform, { to: asker, about: "time", value: time, text: `I couldn't help hearing: it's ${time}.` });
      await me.hear(Farewell, { from: asker, timeout: 4 });
    });
  });
}
