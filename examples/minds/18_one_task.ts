// One errand, written with each technique: fetch the parcel from the store. On the way there the door gets locked.
// Walking round is not possible, so each technique has to notice, fetch the key, and carry on.
import { defineScenario, distance, type Me, type Vec3 } from "incarna";
import { Crate, Door, Drop, Floor, Human, Key, MoveTo, PickUp, Region, Unlock, Wall } from "incarna/concepts";
import {
  achieve,
  act,
  Agenda,
  type Behaviour,
  check,
  fallback,
  htn,
  layers,
  type Operator,
  prepared,
  sequence,
  stateMachine,
  utility,
  walkUpAnd,
} from "incarna/minds";

// What all of them are made of. Each courier has a corridor, a door, a key and a parcel of its own.
const its = (me: Me, thing: string): string => `${me.id}-${thing}`;
const homeOf = (me: Me): Vec3 => me.context.home as Vec3;

const isLocked = (me: Me): boolean => me.known(Door, its(me, "door"))?.locked === true;
const hasKey = (me: Me): boolean => me.holding.includes(its(me, "key"));
const hasParcel = (me: Me): boolean => me.holding.includes(its(me, "parcel"));
const isDelivered = (me: Me): boolean => hasParcel(me) && distance(me.at, homeOf(me)) < 0.5;

const takeKey = walkUpAnd(PickUp, (me) => ({ item: its(me, "key") }));
const unlock = walkUpAnd(Unlock, (me) => ({ door: its(me, "door") }));
const dropKey = act(Drop, (me) => ({ item: its(me, "key") }));
const takeParcel = sequence(
  "take the parcel",
  (me) => !hasKey(me) || dropKey(me),
  walkUpAnd(PickUp, (me) => ({ item: its(me, "parcel") })),
);
const goHome = act(MoveTo, (me) => ({ target: homeOf(me) }));

type Facts = Record<"locked" | "key" | "parcel", boolean>;
const STEPS: Record<string, Operator<Facts>> = {
  takeKey: { name: "take the key", effect: () => ({ key: true }), run: takeKey },
  unlock: { name: "unlock", when: ({ key }) => key, effect: () => ({ locked: false }), run: unlock },
  takeParcel: {
    name: "get the parcel",
    when: ({ locked }) => !locked,
    effect: () => ({ parcel: true }),
    run: takeParcel,
  },
  goHome: { name: "go home", when: ({ parcel }) => parcel, run: goHome },
};

const TECHNIQUES: Record<string, Behaviour> = {
  tree: sequence(
    "deliver",
    fallback("get it", takeParcel, sequence("use the key", check("locked", isLocked), takeKey, unlock, takeParcel)),
    goHome,
  ),

  plans: achieve("deliver", {
    success: isDelivered,
    plans: {
      "walk in": { while: (me) => !isLocked(me), run: sequence("fetch", takeParcel, goHome) },
      "use the key": { when: isLocked, run: sequence("unlock and fetch", takeKey, unlock, takeParcel, goHome) },
    },
  }),

  agenda(me) {
    const agenda = new Agenda(me);
    agenda.adopt("use the key", sequence("unlock", takeKey, unlock), { priority: 1, when: isLocked });
    return agenda.adopt("deliver", sequence("fetch", takeParcel, goHome));
  },

  machine: stateMachine("deliver", {
    fetching: { run: takeParcel, on: [{ when: isLocked, to: "locked out" }], done: "returning" },
    "locked out": { run: takeKey, done: "unlocking" },
    unlocking: { run: unlock, done: "fetching" },
    returning: { run: goHome },
  }),

  layers: layers("deliver", {
    "bring it home": { when: hasParcel, run: goHome },
    "unlock": { when: (me) => isLocked(me) && hasKey(me), run: unlock },
    "get the key": { when: isLocked, run: takeKey },
    "get the parcel": { run: takeParcel },
  }, { until: isDelivered }),

  utility: utility("deliver", {
    "get the parcel": { score: (me) => hasParcel(me) ? 0 : 1, run: takeParcel },
    "get the key": { score: (me) => isLocked(me) && !hasKey(me) ? 2 : 0, run: takeKey },
    "unlock": { score: (me) => isLocked(me) && hasKey(me) ? 2 : 0, run: unlock },
    "bring it home": { score: (me) => hasParcel(me) ? 1 : 0, run: goHome },
  }, { until: isDelivered }),

  network: htn<Facts>("deliver", {
    state: (me) => ({ locked: isLocked(me), key: hasKey(me), parcel: hasParcel(me) }),
    task: {
      name: "fetch",
      methods: () => [[STEPS.takeParcel, STEPS.goHome], [STEPS.takeKey, STEPS.unlock, STEPS.takeParcel, STEPS.goHome]],
    },
  }),

  preparation: prepared("deliver", {
    needs: {
      "an unlocked door": {
        holds: (me) => !isLocked(me),
        by: prepared("unlock", { needs: { "the key": { holds: hasKey, by: takeKey } }, run: unlock }),
      },
      "the parcel": { holds: hasParcel, by: takeParcel },
    },
    run: goHome,
  }),
};

const NAMES = Object.keys(TECHNIQUES);
const CORRIDOR = 4;

export default defineScenario({
  name: "one-task",
  params: { lock: true },

  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [16, CORRIDOR * NAMES.length] });
    stage.add(Wall, { from: [11, 0], to: [11, CORRIDOR * NAMES.length] });
    for (const [index, id] of NAMES.entries()) {
      const z = CORRIDOR * index;
      const [key, parcel, home] = [[4, 0, z + 3.3], [14, 0, z + 2], [1, 0, z + 2]] as const;
      if (index > 0) stage.add(Wall, { from: [0, z], to: [16, z] });
      stage.add(Region, { label: id, from: [0, z], to: [11, z + CORRIDOR] });
      stage.add(Door, { id: `${id}-door`, at: [11, z + 2], key: `${id}-key` });
      stage.add(Key, { id: `${id}-key`, at: key });
      stage.add(Crate, { id: `${id}-parcel`, at: parcel, size: [0.3, 0.3, 0.3], mass: 2 });
      stage.add(Human, { id, at: home, context: { home }, mind: "courier", args: { key, parcel } });
    }
  },

  minds: {
    async courier(me: Me, places: { key: Vec3; parcel: Vec3 }) {
      await me.recallFloorPlan();
      me.believe(Key, its(me, "key"), { at: places.key });
      me.believe(Crate, its(me, "parcel"), { at: places.parcel });
      const result = await TECHNIQUES[me.id](me);
      me.report("delivered", Object(result).ok && isDelivered(me));
    },
  },

  async direct(stage, { lock }) {
    stage.onEnded(Unlock, ({ agent, outcome }) => stage.report(`${agent}.unlocked`, outcome.ok));
    await stage.wait(3);
    if (!lock) return;
    for (const door of stage.all(Door)) stage.set(Door, door, { locked: true });
  },
});
