import { definePlugin, direction, distance, gap, perform } from "incarna";
import { Body, CloseDoor, Door, HoldDoor, OpenDoor, Prop, Unlock } from "incarna/concepts";
import { reaching } from "./reaching.ts";

const HANDLE_SECONDS = 0.6;
/** Someone who finds a door locked tries it a little longer, which is what lets others see them fail. */
const RATTLE_SECONDS = 0.8;
const UNLOCK_SECONDS = 1.5;
/** Someone whose edge is this near the middle of a door, in metres, is passing through it. */
const THRESHOLD = 0.25;

export default definePlugin({
  name: "doors",
  actions: [
    perform(OpenDoor, function* (action) {
      const door = action.world.get(Door, action.args.door)!;
      action.show(reaching(action.actor));
      yield* action.wait(HANDLE_SECONDS);
      if (door.locked) yield* action.wait(RATTLE_SECONDS);
      if (!door.locked) action.world.set(Door, door, { open: true });
      action.discover(door, "at", "open", "locked");
      if (door.locked) action.fail("locked");
    }),

    perform(CloseDoor, function* (action) {
      const door = action.world.get(Door, action.args.door)!;
      action.show(reaching(action.actor));
      yield* action.wait(HANDLE_SECONDS);
      if (action.world.near(Body, door.at, door.width).some((body) => gap(body, door) < THRESHOLD / 2)) {
        action.fail("blocked");
      }
      action.world.set(Door, door, { open: false });
    }),

    perform(HoldDoor, function* (action) {
      const { world, actor, args } = action;
      const [door, guest] = [world.get(Door, args.door)!, world.get(Body, args.for)!];
      action.face(direction(actor.at, door.at));
      action.show(reaching(actor));
      for (let waited = 0; gap(guest, door) > THRESHOLD; waited += world.step) {
        if (waited >= args.patience) action.fail("never came");
        yield;
      }
      while (distance(guest.at, door.at) < door.width && Math.hypot(...guest.velocity!) > 0.1) yield;
    }),

    perform(Unlock, function* (action) {
      const { world, actor } = action;
      const door = world.get(Door, action.args.door)!;
      action.show(reaching(actor));
      yield* action.wait(UNLOCK_SECONDS);
      const hasKey = door.key === null || world.get(Prop, door.key)?.heldBy === actor.id;
      if (hasKey) return world.set(Door, door, { locked: false });
      action.discover(door, "at", "locked");
      action.fail("no key");
    }),
  ],
});
