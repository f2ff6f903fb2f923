import { carry, defineEntity, field } from "incarna";
import { Human } from "incarna/concepts";

const SECONDS_ON_AIR = 1.5;

export const Nurse = defineEntity("Nurse", {
  doc: "A member of the ward's staff.",
  extends: Human,
  fields: { radio: field.boolean({ default: true, doc: "Without one she shouts, and hears only what is shouted." }) },
  defaults: { colour: "#2f6fb5" },
});

let isBusy = false;

/** One channel for the whole ward, which carries one voice at a time. */
export const radio = carry("radio", function* (call) {
  while (isBusy) yield;
  isBusy = true;
  try {
    yield* call.wait(SECONDS_ON_AIR);
  } finally {
    isBusy = false;
  }
  call.deliver(call.world.all(Nurse).filter(({ id, radio }) => radio && id !== call.actor.id).map(({ id }) => id));
});
