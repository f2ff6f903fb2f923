// A training exercise: a crew comes to a fire in a house thought to be empty. A monitor writes the debrief.
import { defineScenario, field, monitor } from "incarna";
import { Blast, Extinguisher, Human } from "incarna/concepts";
import { Brigade } from "./brigade.ts";
import { stabilise } from "./concepts.ts";
import { crewMember, leader } from "./crew.ts";
import { bystander, medic, mother, officer } from "./others.ts";
import { buildStreet, HUDDLE, PICK_UP } from "./street.ts";

const ONLOOKERS = [[13, 12.5], [18, 10], [23, 9], [24.5, 17.5]] as const;

export default defineScenario({
  name: "rescue",
  params: { reckless: field.boolean({ default: false, doc: "The crew attacks the fire before it saves the child." }) },
  actions: [stabilise],

  setup(stage) {
    buildStreet(stage);
    const playing = (role: string, colour: string) => ({ id: role, context: { role }, colour });
    const [x, z] = HUDDLE;
    stage.add(Human, { ...playing("leader", "#f0f0e8"), at: HUDDLE, facing: [0.4, -1], mind: "leader" });
    stage.add(Human, {
      ...playing("rescuer", "#e0a500"),
      at: [x - 0.9, z - 1.2],
      facing: [0.6, 1],
      mind: "crewMember",
    });
    stage.add(Human, { ...playing("sprayer", "#e0a500"), at: [x + 0.3, z - 1.5], facing: [0, 1], mind: "crewMember" });
    stage.add(Extinguisher, { at: [x, z], heldBy: "sprayer" });
    stage.add(Human, { ...playing("officer", "#27406b"), at: [10, 14], facing: [-0.5, -1], mind: "officer" });
    stage.add(Human, { ...playing("medic", "#2f9e62"), at: PICK_UP, facing: [-1, 0], mind: "medic" });
    stage.add(Human, { id: "mother", at: [6.5, 4], context: { mood: "afraid" }, mind: "mother" });
    stage.add(Human, {
      id: "child",
      at: [stage.random.uniform(9.5, 12), stage.random.uniform(4, 6)],
      context: { role: "victim" },
      height: 1.15,
      radius: 0.15,
      mass: 22,
      posture: "lying",
      harm: 0.4,
    });
    ONLOOKERS.forEach((at, index) =>
      stage.add(Human, {
        id: `bystander-${index + 1}`,
        at,
        facing: [-1, 0],
        context: { role: "bystander" },
        shares: ["role"],
        mind: "bystander",
      })
    );
  },

  minds: { leader, crewMember, mother, officer, medic, bystander },

  async direct(stage) {
    monitor(stage, Brigade);
    await stage.until(() => stage.get(Human, "mother")?.saying);
    stage.emit(Blast, { at: [2.5, 7.5], loudness: 125, seconds: 3, radius: 2 });
  },

  finish(stage) {
    const child = stage.get(Human, "child");
    stage.report("childSaved", child?.region === "ambulance" && child.harm < 1);
  },
});
