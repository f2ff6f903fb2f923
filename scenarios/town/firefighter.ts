import { distance, type Me } from "incarna";
import { Extinguish, Extinguisher, Fire, MoveTo, PickUp, Turn } from "incarna/concepts";
import { achieve, act, layers, pause, prepared, recall, sequence, shareBeliefs, tell, walkUpAnd } from "incarna/minds";
import { Stall } from "./concepts.ts";
import { showing, standAt } from "./habits.ts";
import { followTheNews, stallThatIs } from "./news.ts";

export const RADIO = "radio";
const RUNNING_SPEED = 2.8;

/** Waits at the station, out of sight of the market. What one of the crew learns, all learn by radio. */
export function firefighter(me: Me): Promise<unknown> {
  const post = me.at;
  const burning = () => stallThatIs(me, "burning");
  const flames = () => me.known(Fire).find(({ at }) => at);
  const spareTool = () => recall(me, Extinguisher).find(({ heldBy }) => !heldBy);
  followTheNews(me);
  shareBeliefs(me, RADIO, Stall, ["blaze"]);

  const spray = prepared("spray the flames", {
    applicable: burning,
    needs: {
      "an extinguisher": {
        holds: () => me.holding.length > 0,
        by: sequence(
          "take one from the rack",
          act(Turn, { direction: [0, -1] }),
          pause(0.5),
          () => spareTool() !== undefined,
          walkUpAnd(PickUp, () => ({ item: spareTool()! })),
        ),
      },
      "a sight of the flames": {
        holds: flames,
        by: act(MoveTo, () => ({ target: burning()!.at!, within: 5, speed: RUNNING_SPEED }), { intent: "respond" }),
      },
      "the flames in reach": {
        holds: () => distance(me.at, flames()!.at!) < flames()!.radius! + 1.8,
        by: act(MoveTo, () => ({ target: flames()!, within: 1.2, speed: RUNNING_SPEED })),
      },
    },
    async run() {
      const fire = flames()!;
      const { ok } = await me.do(Extinguish, { fire, tool: me.holding[0] });
      if (ok) me.forget(fire);
      return ok;
    },
  });

  const respond = sequence(
    "respond",
    achieve("put the fire out", {
      success: () => !burning(),
      attend: () => me.attend(Extinguisher, { fields: ["at", "heldBy"] }),
      plans: { spray: sequence("attack", spray, pause(1)) },
    }),
    () => tell(me, Stall, stallThatIs(me, "out")!, { blaze: "out" }, { text: "The fire is out. All clear!" }),
  );

  return layers("be on duty", {
    "answer the call": { when: burning, latch: true, run: showing("responding", respond) },
    "stand by": {
      run: showing(
        "standing by",
        sequence("wait", standAt("go to the station", post, [post[0], 0, 0]), pause(Infinity)),
      ),
    },
  })(me);
}
