// Everyone who is not of the fire crew.
import { distance, type Me } from "incarna";
import { Agree, Failure, FipaQuery, FipaRequest, Human, Inform, MoveTo, PickUp, Request, Turn } from "incarna/concepts";
import { CHILD, Cry, SEND_AMBULANCE, Stabilise } from "./concepts.ts";
import { LAWN, PICK_UP } from "./street.ts";

/** How long anyone waits for their cue, in seconds. */
const PATIENCE = 90;

export async function mother(me: Me<unknown>): Promise<void> {
  await me.wait(me.random.uniform(0.5, 2));
  await me.goal("get out", () => me.do(MoveTo, { target: [7.5, 10], within: 0.4, speed: 1.1 }));
  await me.do(Turn, { towards: "leader" });
  const cry = await me.say(Cry, {
    to: "leader",
    about: CHILD,
    value: "bedroom",
    text: "Help! My child is still in there!",
  });
  me.report("cry", cry.reason ?? "understood");
  const talk = await me.invited(FipaQuery, { timeout: PATIENCE });
  await talk?.say(Inform, { about: CHILD, value: "bedroom", volume: "normal", text: "My child is in the bedroom!" });
}

export async function officer(me: Me<unknown>): Promise<void> {
  const news = await me.hear(Inform, { where: { about: CHILD }, timeout: PATIENCE });
  if (!news) return;
  const call = me.converse(FipaRequest, { with: "medic", via: "direct" });
  await call.say(Request, { about: SEND_AMBULANCE });
  me.report("calledAmbulance", (await call.hear())?.concept === Agree.name);
}

export async function medic(me: Me<unknown>): Promise<void> {
  const call = await me.invited(FipaRequest, { timeout: PATIENCE });
  if (!call) return;
  await call.say(Agree, {});
  me.attend(Human, { where: { posture: "lying", heldBy: null, region: null } });
  await me.goal("stand by", () => me.do(MoveTo, { target: [LAWN[0] + 3, LAWN[1]], speed: 2 }));
  await me.do(Turn, { towards: LAWN });
  if (!(await me.until(() => me.known(Human).length > 0, { timeout: 2 * PATIENCE }))) {
    return void await call.say(Failure, {});
  }

  const [patient] = me.known(Human);
  await me.goal("treat the child", async () => {
    await me.do(MoveTo, { target: patient });
    await me.do(Stabilise, { patient });
    await me.do(PickUp, { item: patient });
    await me.do(MoveTo, { target: PICK_UP, within: 0.4 });
  });
  await call.say(Inform, { about: SEND_AMBULANCE, value: "done" });
}

/** Hears the news from whoever says it, and takes it to the nearest onlooker who was not there to hear it. */
export async function bystander(me: Me<unknown>): Promise<void> {
  const news = await me.hear(Inform, { where: { about: CHILD }, timeout: PATIENCE });
  me.report("heardFrom", news?.from ?? null);
  if (!news) return;
  me.attend(Human, { fields: ["at", "shared"] });
  for (const direction of [[1, 0], [0, 1], [-1, 0]] as const) await me.do(Turn, { direction }).then(() => me.wait(0.3));
  const [next] = me.known(Human)
    .filter(({ id, at, shared }) => Object(shared).role === "bystander" && id !== news.from && distance(me.at, at!) > 3)
    .sort((a, b) => distance(me.at, a.at!) - distance(me.at, b.at!));
  if (!next) return;
  await me.goal("pass the news on", async () => {
    await me.do(MoveTo, { target: next, within: 0.8 });
    await me.say(Inform, {
      to: next,
      about: CHILD,
      value: news.value,
      volume: "whisper",
      text: "There's a child in there!",
    });
  });
}
