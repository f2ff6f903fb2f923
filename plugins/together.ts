import { definePlugin, direction, type Execution, gap, perform, type Steps } from "incarna";
import { Body, CarryTogether, HandOver, Handshake, Movable, MoveTo, Prop } from "incarna/concepts";
import { loadOf } from "./carrying.ts";
import { turnTo } from "./movement/turning.ts";
import { reaching } from "./reaching.ts";

type Joint = Execution<typeof HandOver | typeof Handshake | typeof CarryTogether>;

/** In metres between the edges of the two. */
const ARMS_LENGTH = 0.6;
const PASS_SECONDS = 0.8;
const SHAKE_SECONDS = 1.5;
const HEAVIEST_FOR_TWO = 120;

function* approach(action: Joint, target: string): Steps {
  if (gap(action.actor, action.world.get(Movable, target)!) <= ARMS_LENGTH) return;
  const walk = yield* action.do(MoveTo, { target, within: ARMS_LENGTH - 0.1 });
  if (!walk.ok) action.fail(walk.reason);
}

/** Both walk up, turn to each other and hold out a hand. */
function* reachOut(action: Joint, partner: string, seconds: number): Steps {
  yield* approach(action, partner);
  yield* action.sync("near");
  yield* turnTo(action, direction(action.actor.at, action.world.get(Body, partner)!.at));
  yield* action.sync("facing");
  action.show(reaching(action.actor));
  yield* action.wait(seconds);
}

/** The object changes hands in one write, in the tick in which both succeed, so it is never lost or doubled. */
function* handOver(action: Execution<typeof HandOver>): Steps {
  const { world, actor, args } = action;
  const { role, partners: [partner] } = yield* action.meet();
  const [giver, receiver] = role === "giver" ? [actor.id, partner.id] : [partner.id, actor.id];
  const offered = (role === "giver" ? args : partner.args).item ?? loadOf(world, giver)[0]?.id ?? null;
  const check = (): string => {
    if (world.get(Prop, offered)?.heldBy !== giver) action.fail("nothing to give");
    if (args.item !== null && args.item !== offered) action.fail("another item");
    return loadOf(world, receiver).length > 0 ? action.fail("hands full") : offered!;
  };
  check();
  yield* reachOut(action, partner.id, PASS_SECONDS);
  yield* action.sync("grip");
  const item = check();
  if (role === "giver") world.set(Prop, item, { heldBy: receiver });
}

function* carryTogether(action: Execution<typeof CarryTogether>): Steps {
  const { world, actor, args } = action;
  const { role, partners: [partner] } = yield* action.meet();
  const item = world.get(Prop, args.item)!;
  if (partner.args.item !== item.id) action.fail("another item");
  const to = (role === "leader" ? args.to ?? partner.args.to : partner.args.to ?? args.to) ??
    action.fail("nowhere to go");
  yield* approach(action, item.id);
  if (role === "leader" && !(yield* action.claim(item))) action.fail("taken");
  yield* action.sync("lift");
  if (item.heldBy !== null) action.fail("taken");
  if (item.fixed || item.mass > HEAVIEST_FOR_TWO) action.fail(item.fixed ? "fixed" : "too heavy");

  // The load trails the leader and the follower trails the load, each held until its own action ends.
  const [held, holder] = role === "leader" ? [item, actor.id] : [actor, item.id];
  world.set(Movable, held, { heldBy: holder, hold: "towed" });
  try {
    if (role === "leader") {
      const walk = yield* action.do(MoveTo, { target: to });
      if (!walk.ok) action.fail(walk.reason);
    } else {
      do yield; while (item.heldBy === partner.id);
    }
  } finally {
    if (world.get(Movable, held)?.heldBy === holder) world.set(Movable, held, { heldBy: null });
  }
}

export default definePlugin({
  name: "together",
  actions: [
    perform(HandOver, handOver),
    perform(Handshake, function* (action) {
      const { partners: [partner] } = yield* action.meet();
      yield* reachOut(action, partner.id, SHAKE_SECONDS);
    }, { requires: ({ args }) => args.with.length === 1 ? null : "wrong number of partners" }),
    perform(CarryTogether, carryTogether),
  ],
});
