import { defineAction, defineEntity, definePlugin, direction, field, perform } from "incarna";
import { Human, Prop } from "incarna/concepts";

const FirstAidKit = defineEntity("FirstAidKit", {
  doc: "Each treatment uses one of its dressings.",
  extends: Prop,
  fields: { dressings: field.number({ default: 3, integer: true, min: 0, senses: ["touch"] }) },
  defaults: { size: [0.35, 0.25, 0.15], mass: 2, colour: "#1f9d55" },
  look: [
    { shape: "box", size: [0.35, 0.25, 0.15] },
    { shape: "box", size: [0.16, 0.05, 0.16], at: [0, 0.1, 0], colour: "#ffffff" },
    { shape: "box", size: [0.05, 0.16, 0.16], at: [0, 0.045, 0], colour: "#ffffff" },
  ],
});

const Treat = defineAction("Treat", {
  doc: "Lessens a person's harm. Someone who was incapacitated gets up, and can act again.",
  fields: { patient: field.ref(Human), kit: field.ref(FirstAidKit) },
  resources: ["legs", "hands"],
  requires: [
    { of: "kit", where: { heldBy: "$actor" }, else: "not holding it" },
    { of: "patient", within: 1, else: "out of reach" },
  ],
  offeredBy: { of: "patient" },
});

export default definePlugin({
  name: "first-aid",
  concepts: [FirstAidKit, Treat],
  options: {
    seconds: field.number({ default: 8, min: 0, unit: "s", doc: "How long a treatment takes." }),
    relief: field.number({ default: 0.5, min: 0.01, max: 1, doc: "The harm that it undoes." }),
  },
  start: ({ seconds, relief }) => ({
    actions: [perform(Treat, function* (action) {
      const { world, args } = action;
      const [patient, kit] = [world.get(Human, args.patient)!, world.get(FirstAidKit, args.kit)!];
      if (patient.harm === 0) action.fail("not hurt");
      if (kit.dressings === 0) {
        action.discover(kit, "dressings");
        action.fail("empty");
      }
      if (!(yield* action.claim(patient))) action.fail("already being treated");
      action.face(direction(action.actor.at, patient.at));
      action.show({ gesture: "reach" });
      yield* action.wait(seconds);

      const revived = patient.harm === 1 && { posture: "standing", can: null } as const;
      world.set(Human, patient, { harm: Math.max(0, patient.harm - relief), ...revived });
      world.set(FirstAidKit, kit, { dressings: kit.dressings - 1 });
    })],
  }),
});
