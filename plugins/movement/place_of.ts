import type { Execution, Steps, Vec3 } from "incarna";

/** A place as it is given, or an entity's as far as the body knows. The latter takes a tick. */
export function* placeOf(action: Pick<Execution, "locate" | "fail">, target: Vec3 | string): Steps<Vec3> {
  return typeof target === "string" ? (yield* action.locate(target))?.at ?? action.fail("target gone") : target;
}
