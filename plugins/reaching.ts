import type { Execution, JsonMap, Steps } from "incarna";

/** What a body shows while it handles something. Only some bodies have arms to show it with. */
export function reaching(body: object): JsonMap {
  return "gesture" in body ? { gesture: "reach" } : {};
}

/** Fails an action if its body and what it handles have moved apart since it began. It takes a tick. */
export function* stillInReach(action: Pick<Execution, "locate" | "fail">, entity: string): Steps {
  if (((yield* action.locate(entity))?.reach ?? null) === null) action.fail("out of reach");
}
