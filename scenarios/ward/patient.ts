import { defineEntity, field, type Me, type Stage } from "incarna";
import { Alarm, Bed, GetOff, Human, MoveTo } from "incarna/concepts";
import { BEDS, waitingPlace } from "./building.ts";

const MOBILITIES = ["walking", "supported", "bed-bound"] as const;
const GOWNS = { walking: "#8fce9b", supported: "#f0c75e", "bed-bound": "#e88f8f" };

export const Patient = defineEntity("Patient", {
  doc: "Someone in the ward's care.",
  extends: Human,
  fields: { mobility: field.symbol(MOBILITIES, { default: "bed-bound", doc: "How they can leave." }) },
});

/** Fills every bed. Those who are not bed-bound are as likely to walk alone as to need an arm. */
export function admitPatients(stage: Stage, bedBound: number): void {
  const { random } = stage;
  for (const { id, at, facing } of BEDS) {
    const mobility = random.chance(bedBound) ? "bed-bound" : random.pick(["walking", "supported"] as const);
    stage.add(Patient, {
      at,
      label: id.replace("bed-", ""),
      mobility,
      colour: GOWNS[mobility],
      mass: random.normal(76, 14, { min: 45, max: 130 }),
      speed: random.normal(0.8, 0.2, { min: 0.4 }),
      heldBy: stage.add(Bed, { id, at, facing }),
      posture: mobility === "bed-bound" ? "lying" : "sitting",
      mind: mobility === "walking" ? "walkingPatient" : null,
    });
  }
}

export async function walkingPatient(me: Me): Promise<void> {
  await me.notice(Alarm);
  await me.wait(me.random.logNormal(25, 0.5));
  await me.do(GetOff);
  await me.do(MoveTo, { target: waitingPlace(me.random), within: 1 });
}
