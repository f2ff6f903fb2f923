// A hierarchical task network is planned ahead on what the agent believes, and planned again when that proves wrong.
import { defineScenario } from "incarna";
import { Door, Floor, Human, MoveTo, OpenDoor, Wall } from "incarna/concepts";
import { act, type Compound, htn, type Operator, sequence } from "incarna/minds";

const DOORS = { near: 2, far: 8 };

interface Situation {
  locked: string[];
  inside: boolean;
}

const enterBy = (door: keyof typeof DOORS): Operator<Situation> => ({
  name: `enter by the ${door} door`,
  when: ({ locked }) => !locked.includes(door),
  effect: () => ({ inside: true }),
  run: sequence(
    "walk in",
    act(MoveTo, { target: [5.3, DOORS[door]] }),
    act(OpenDoor, { door }),
    act(MoveTo, { target: [7, DOORS[door]] }),
    (me) => me.report("enteredBy", door),
  ),
});

const getIn: Compound<Situation> = {
  name: "get in",
  methods: ({ inside }) => [inside && [], [enterBy("near")], [enterBy("far")]],
};

const goToDesk: Operator<Situation> = {
  name: "go to the desk",
  when: ({ inside }) => inside,
  run: act(MoveTo, { target: [11, 5] }),
};

const goToWork = htn<Situation>("go to work", {
  state: (me) => ({ locked: me.known(Door).filter(({ locked }) => locked).map(({ id }) => id), inside: me.at[0] > 6 }),
  task: { name: "reach the desk", methods: () => [[getIn, goToDesk]] },
});

export default defineScenario({
  name: "planning",
  setup(stage) {
    stage.add(Floor, { from: [0, 0], to: [12, 10] });
    stage.add(Wall, { from: [6, 0], to: [6, 10] });
    for (const [id, z] of Object.entries(DOORS)) stage.add(Door, { id, at: [6, z], locked: id === "near" });
    stage.add(Human, { id: "ada", at: [1, 2], mind: "worker" });
  },
  minds: { worker: async (me) => me.report("atWork", (await goToWork(me)).ok) },
});
