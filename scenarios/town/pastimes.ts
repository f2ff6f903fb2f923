// What townspeople do on an ordinary day.
import type { Me, Vec3 } from "incarna";
import { FipaRequest, Gesture, Human, Inform, MoveTo, Request, Turn } from "incarna/concepts";
import {
  act,
  type Behaviour,
  type Conduct,
  failure,
  fallback,
  hostDialogue,
  joinDialogue,
  named,
  pause,
  recall,
  repeat,
  sequence,
  utility,
} from "incarna/minds";
import { around, looks, showing, standAt } from "./habits.ts";
import { BANDSTAND, before, MEETING_PLACES, type Pitch, PITCHES, SHOPS, SQUARE } from "./square.ts";

/** In people, and in metres from the stall to the first and from each to the next. */
const QUEUE = { longest: 7, head: 1.1, spacing: 0.8 };
/** In metres. */
const CHATTING_DISTANCE = 3.5;
const GLANCE_SECONDS = 0.5;
const SMALL_TALK = ["Lovely day.", "How is the family?", "Prices are up again.", "Seen the juggler?", "So I hear."];

/** Each wish grows with the time since it was last met, and weighs more with some people than with others. */
export function everydayLife(me: Me): Behaviour {
  const pastimes = {
    "go to market": goToMarket,
    "go shopping": browse,
    "chat": chat,
    "watch the show": watchShow,
    stroll,
  };
  const options = Object.entries(pastimes).map(([name, pastime]) => {
    const taste = me.random.uniform(0.5, 1.5) * (pastime === stroll ? 0.3 : 1);
    let lastMet = -me.random.uniform(30, 90);
    const run = sequence("indulge", pastime, () => void (lastMet = me.time));
    return [name, { score: () => taste * (1 + me.time - lastMet), inhibition: 4, run }];
  });
  return utility("choose a pastime", Object.fromEntries(options), { pick: "weighted" });
}

const stroll = showing("strolling", (me) => {
  const along = (axis: 0 | 1): number => me.random.uniform(SQUARE.from[axis], SQUARE.to[axis]);
  return me.do(MoveTo, { target: [along(0), along(1)], within: 2, speed: 0.9 });
});

const browse = showing("shopping", (me) => {
  const { id, middle } = me.random.pick(SHOPS);
  const shelf = (): Vec3 => [middle[0] + me.random.uniform(-4, 4), 0, middle[2] - me.random.uniform(0, 2)];
  const look = sequence("look at a shelf", act(MoveTo, () => ({ target: shelf(), within: 1 })), pause(3));
  return named(`browse at the ${id}`, repeat(me.random.integer(1, 3), look))(me);
});

const goToMarket = showing("shopping", (me) => {
  const pitch = me.random.pick(PITCHES);
  const tail = before(pitch, QUEUE.head + QUEUE.longest * QUEUE.spacing);
  return sequence(
    `buy ${pitch.wares}`,
    standAt("go to the stall", tail, pitch.at, 1),
    named("queue", showing(`queuing for ${pitch.wares}`, () => queueAndBuy(me, pitch))),
    act(MoveTo, { target: [pitch.at[0] + 2.5, pitch.at[2] + 2 * pitch.side], within: 0.8 }),
  )(me);
});

/** Nobody keeps the queue: each stands behind as many as they can see who joined it before them. */
async function queueAndBuy(me: Me, pitch: Pitch): Promise<unknown> {
  const joined = me.context.joined = me.time;
  const isAhead = (id: string, since: number): boolean => since < joined || (since === joined && id < me.id);
  const place = (): number =>
    me.known(Human).filter((other) =>
      other.sensed.now && looks(other).doing === me.context.doing && isAhead(other.id, Number(looks(other).joined))
    ).length;
  me.attend(Human, { fields: ["shared"] });
  await me.wait(GLANCE_SECONDS);
  if (place() >= QUEUE.longest) return failure("queue too long");

  for (let taken = Infinity; taken > 0;) {
    if (place() >= taken) {
      await me.wait(GLANCE_SECONDS);
      continue;
    }
    taken = place();
    await me.do(MoveTo, { target: before(pitch, QUEUE.head + taken * QUEUE.spacing), within: 0.3 }, { timeout: 10 });
    await me.do(Turn, { towards: pitch.at });
  }
  const sale = me.converse(FipaRequest, { with: `${pitch.wares}-seller` });
  await sale.say(Request, { about: pitch.wares, text: `Some ${pitch.wares}, please.` });
  return (await sale.hear())?.concept === Inform.name || failure("not served");
}

const smallTalk: Conduct = (me, talk) =>
  showing("chatting", async () => {
    for (let lines = me.random.integer(2, 4); lines > 0; lines--) {
      if (!(await talk.say(Inform, { about: talk.topic, text: me.random.pick(SMALL_TALK) })).ok) break;
    }
  })(me);

function company(me: Me): string[] {
  const near = recall(me, Human, { maxAge: 1, within: CHATTING_DISTANCE });
  return near.filter((other) => looks(other).doing === "looking for company").slice(0, 3).map(({ id }) => id);
}

const lookForCompany: Behaviour = async (me) => {
  me.attend(Human, { fields: ["at", "shared"], rate: 1 });
  await me.wait(GLANCE_SECONDS);
};

const chat = showing("strolling", async (me) => {
  const place = me.random.pick(MEETING_PLACES);
  await standAt("go where people meet", around(me, place, [1, 2]), place)(me);
  for (let tries = 0; tries < 3; tries++) {
    const meet = fallback(
      "meet someone",
      joinDialogue({ timeout: me.random.uniform(2, 8) }, smallTalk),
      sequence(
        "ask someone",
        named("look round", lookForCompany),
        hostDialogue("the day", { with: company }, smallTalk),
      ),
    );
    if (Object(await showing("looking for company", meet)(me)).ok) return;
  }
});

const watchShow = showing("watching the show", async (me) => {
  await standAt("join the audience", around(me, BANDSTAND, [3.5, 7], Math.PI, 4), BANDSTAND, 0.8)(me);
  const tricks = me.attend(Gesture, { source: "juggler" });
  for (let seen = me.random.integer(3, 8); seen > 0;) {
    const trick = await tricks.next({ timeout: 8 });
    if (!trick) return failure("nothing to see");
    if (trick.type !== "ended") continue;
    seen--;
    if (trick.values.gesture === "nod") await me.do(Gesture, { gesture: "wave" }, { intent: "applaud" });
  }
});
