import type { Stage } from "incarna";
import { Patient } from "./patient.ts";
import { Nurse } from "./radio.ts";

/** Harm counts up to a patient's arrival, or it would depend on how long the nurses go on searching afterwards. */
const harmOnArrival = new Map<string, number>();

export function recordArrivals(stage: Stage): void {
  stage.onEntered("refuge", ({ id }) => {
    const patient = stage.get(Patient, id);
    // In a crush, someone may cross the threshold more than once.
    if (!patient || harmOnArrival.has(id)) return;
    harmOnArrival.set(id, patient.harm);
    stage.row("arrivals", { id, mobility: patient.mobility, time: stage.time, harm: patient.harm });
    stage.report("lastArrival", stage.time);
  });
}

export function reportOutcome(stage: Stage): void {
  const patients = stage.all(Patient);
  const harms = patients.map(({ id, harm }) => harmOnArrival.get(id) ?? harm);
  stage.report("safe", [...harmOnArrival.values()].filter((harm) => harm < 1).length);
  stage.report("leftBehind", patients.filter(({ id }) => !harmOnArrival.has(id)).length);
  stage.report("meanHarm", harms.reduce((sum, harm) => sum + harm, 0) / harms.length);
  stage.report("nursesOvercome", stage.all(Nurse).filter(({ harm }) => harm === 1).length);
}
