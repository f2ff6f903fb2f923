import { type Concept, isA } from "incarna";

/** Whether an action is among those open to a body. */
export function isAble({ can }: { can: readonly string[] | null }, action: Concept): boolean {
  return can === null || can.some((name) => isA(action, name));
}
