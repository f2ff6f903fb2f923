// Everyone's day: an occupation, and above it the layers that take over when they believe that something is burning.
import { advance, direction, distance, type Me, type Vec3 } from "incarna";
import { Fire, MoveTo, Turn } from "incarna/concepts";
import { type Behaviour, layers, named, start, tell, watch } from "incarna/minds";
import { Stall } from "./concepts.ts";
import { around, showing } from "./habits.ts";
import { FLAMES_RULE, followTheNews, passOn, stallThatIs } from "./news.ts";
import { FIRE_STATION } from "./square.ts";

/** In metres from a burning stall. Onlookers stand within sight of it. */
const TOO_CLOSE = 6;
const ONLOOKERS = [8, 12];
const RUNNING_SPEED = 2.6;
/** The share of people who go straight to look, and the seconds after which the others want to see for themselves. */
const CURIOSITY = { share: 0.4, patience: 75 };

export function citizen(me: Me, occupation: Behaviour, ownStall?: string): Promise<unknown> {
  followTheNews(me);
  const hangsBack = me.random.chance(CURIOSITY.share) ? 0 : CURIOSITY.patience * me.random.uniform(1, 1.3);
  let burning: { id: string; at: Vec3; since: number } | undefined;
  let [hasNews, mustFetchHelp] = [false, false];

  watch(me, Stall, {
    updated({ id, at, blaze, sensed }, { blaze: was }) {
      if (blaze === was) return;
      hasNews = true;
      burning = blaze === "burning" ? { id, at: at!, since: me.time } : undefined;
      mustFetchHelp = burning !== undefined && id === ownStall;
      me.context.mood = burning ? "alarmed" : "calm";
      if (burning) me.context.learnt = sensed.by === FLAMES_RULE ? "saw" : "told";
    },
  });

  return layers("live", {
    "fetch help": {
      when: () => mustFetchHelp,
      run: showing("fetching help", async () => {
        const { id } = burning!;
        await me.do(MoveTo, { target: FIRE_STATION.middle, within: 2, speed: RUNNING_SPEED });
        const { heardBy } = await tell(me, Stall, id, { blaze: "burning" }, {
          text: "Fire in the market!",
          volume: "normal",
        });
        if (heardBy.length > 0) mustFetchHelp = false;
      }),
    },
    "get clear": {
      when: () => burning && distance(me.at, burning.at) < TOO_CLOSE,
      latch: true,
      run: showing("fleeing", () => {
        const target = around(me, burning!.at, ONLOOKERS, headingFrom(burning!.at, me), 1);
        return me.do(MoveTo, { target, within: 1, speed: RUNNING_SPEED });
      }),
    },
    "spread the word": {
      when: () => hasNews,
      run: showing("spreading the word", async () => {
        const stall = stallThatIs(me, "burning") ?? stallThatIs(me, "out")!;
        await passOn(me, stall);
        hasNews = me.known(Stall, stall)!.blaze !== stall.blaze;
      }),
    },
    "look on": {
      when: () => burning && me.time >= burning.since + hangsBack,
      run: showing("looking on", () => lookOn(me, burning!)),
    },
    "keep away": {
      when: () => burning,
      run: showing("keeping away", () => keepAway(me, burning!.at)),
    },
    "go about the day": { run: occupation },
  })(me);
}

function headingFrom([x, , z]: Vec3, { at }: Me): number {
  return Math.atan2(at[2] - z, at[0] - x);
}

async function keepAway(me: Me, fire: Vec3): Promise<void> {
  const away = direction(fire, me.at) ?? me.facing;
  if (distance(me.at, fire) < 2 * TOO_CLOSE) await me.do(MoveTo, { target: advance(me.at, away, 3), within: 1.5 });
  await me.do(Turn, { towards: fire });
  await me.wait(Infinity);
}

/** Someone who has only heard of the fire, and then sees the stall without flames, concludes that it is out. */
async function lookOn(me: Me, { id, at }: { id: string; at: Vec3 }): Promise<unknown> {
  const place = around(me, at, ONLOOKERS, headingFrom(at, me), 1.5);
  await start(me, "find a place", () => me.do(MoveTo, { target: place, within: 1.2 }));
  await me.do(Turn, { towards: at });
  return named("watch the stall", async () => {
    me.attend(Stall, { source: id, fields: ["at"] });
    await me.wait(2);
    if (!me.known(Stall, id)!.sensed.now) return false;
    if (me.known(Fire).length > 0) await me.wait(Infinity);
    me.believe(Stall, id, { blaze: "out" }, { source: "sight" });
  })(me);
}
