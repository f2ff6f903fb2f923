import {
  advance,
  definePlugin,
  direction,
  type Entity,
  type Execution,
  extent,
  perform,
  type Steps,
  type World,
} from "incarna";
import { Body, Drop, GetOff, Movable, PickUp, Prop, Push, Ride, Support, Tow } from "incarna/concepts";
import { reaching } from "./reaching.ts";

type Item = Entity<typeof Movable>;
type Grasp = Execution<typeof PickUp | typeof Tow | typeof Support>;

/** In kg: what one hand, both arms and a pull can move. A person's weight is borne close to the body. */
const MOST = { hand: 8, arms: 30, person: 100, towed: 300 };
const LARGEST_IN_ONE_HAND = 0.3;
const GRASP_SECONDS = 0.8;
const RELEASE_SECONDS = 0.4;
const CLIMB_SECONDS = 1.2;

export function loadOf(world: World, holder: string): Item[] {
  return world.all(Movable).filter(({ heldBy }) => heldBy === holder);
}

function* grasp(action: Grasp, hold: Item["hold"], heaviest: number): Steps {
  const { world, actor } = action;
  const item = world.get(Movable, action.args.item)!;
  if (item.id === actor.id || actor.heldBy !== null) action.fail("unable");
  if (loadOf(world, actor.id).length > 0) action.fail("hands full");
  if (!(yield* action.claim(item)) || item.heldBy !== null) action.fail("taken");
  action.face(direction(actor.at, item.at));
  action.show(reaching(actor));
  yield* action.wait(GRASP_SECONDS);

  const fixed = world.get(Prop, item)?.fixed;
  if (fixed || item.mass > heaviest) {
    action.discover(item, "at", "mass", ...fixed ? ["fixed"] : []);
    action.fail(fixed ? "fixed" : "too heavy");
  }
  if (item.heldBy !== null) action.fail("taken");
  world.set(Movable, item, { heldBy: actor.id, hold });
}

function pickUp(action: Execution<typeof PickUp>): Steps {
  const { world, args } = action;
  const person = world.get(Body, args.item);
  if (person?.posture === "standing") action.fail("standing");
  if (person) return grasp(action, "arms", MOST.person);
  const item = world.get(Movable, args.item)!;
  return grasp(action, item.mass <= MOST.hand && extent(item) <= LARGEST_IN_ONE_HAND ? "hand" : "arms", MOST.arms);
}

function* drop(action: Execution<typeof Drop>): Steps {
  const { world, actor, args } = action;
  const [item, surface] = [world.get(Movable, args.item)!, world.get(Prop, args.on)];
  yield* action.wait(RELEASE_SECONDS);
  if (item.heldBy !== actor.id) action.fail("not holding it");
  if (!surface) world.set(Movable, item, { heldBy: null });
  else if (world.get(Body, item)) {
    if (loadOf(world, surface.id).length > 0) action.fail("occupied");
    world.set(Body, item, { heldBy: surface.id, hold: "riding" });
  } else {world.set(Movable, item, {
      heldBy: null,
      at: [surface.at[0], surface.at[1] + surface.size[1], surface.at[2]],
    });}
  action.discover(item, "at", "heldBy");
}

export default definePlugin({
  name: "carrying",
  actions: [
    perform(PickUp, pickUp),
    perform(Tow, (action) => grasp(action, "towed", MOST.towed)),
    perform(Support, function* (action) {
      yield* grasp(action, "beside", Infinity);
      action.world.set(Body, action.args.item, { posture: "standing" });
    }),
    perform(Drop, drop),

    perform(Push, function* (action) {
      const { world, actor, args } = action;
      const away = direction(actor.at, world.get(Prop, args.item)!.at) ?? actor.facing;
      action.face(away);
      action.show(reaching(actor));
      yield* action.wait(RELEASE_SECONDS);
      world.push(args.item, advance([0, 0], away, args.impulse));
    }),

    perform(Ride, function* (action) {
      const { world, actor, args } = action;
      const taken = (): boolean => loadOf(world, args.item).length > 0;
      if (taken() || !(yield* action.claim(args.item))) action.fail("occupied");
      yield* action.wait(CLIMB_SECONDS);
      if (taken() || world.get(Prop, args.item)!.heldBy === actor.id) action.fail("occupied");
      world.set(Body, actor, { heldBy: args.item, hold: "riding", posture: args.posture });
    }),

    perform(GetOff, function* (action) {
      yield* action.wait(CLIMB_SECONDS);
      action.world.set(Body, action.actor, { heldBy: null, posture: "standing" });
    }),
  ],
});
