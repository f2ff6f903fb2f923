import type { JsonMap } from "incarna";

/** What a body shows while it handles something. Only some bodies have arms to show it with. */
export function reaching(body: object): JsonMap {
  return "gesture" in body ? { gesture: "reach" } : {};
}
