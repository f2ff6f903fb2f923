import type { Doing } from "./doing.ts";

/**
 * Shares out one body, and returns the actions that get all the parts they need. A higher priority goes before a
 * lower one. Among equals, whoever has a part keeps it and the rest queue in the order they came. `admit` is asked
 * last, since refusing an action may end it.
 */
export function allot(
  doings: readonly Doing[],
  isDue: (doing: Doing) => boolean,
  admit: (doing: Doing) => boolean,
): Doing[] {
  const rank = (doing: Doing): number => doing.state === "running" ? 0 : 1;
  const yielding = deadlocked(doings);
  const holders: Doing[] = [];
  for (const doing of doings.toSorted((a, b) => b.priority - a.priority || rank(a) - rank(b) || a.id - b.id)) {
    if (doing.state === "ended" || !isDue(doing) || (doing.parent && !holders.includes(doing.parent))) continue;
    if (yielding.includes(doing) || holders.some((holder) => clashes(doing, holder))) continue;
    if (doing.state === "running" || admit(doing)) holders.push(doing);
  }
  return holders;
}

/** Of two actions that each wait to do a part with what the other holds, the later has to let go for a while. */
function deadlocked(doings: readonly Doing[]): Doing[] {
  const waiting = doings.filter(({ state, parent }) => state !== "running" && parent?.state === "running");
  const holdsUp = (action: Doing, part: Doing): boolean =>
    doings.some((held) => held.root === action && held.state === "running" && clashes(part, held));
  return waiting.filter((part) =>
    waiting.some((other) =>
      other.root.id < part.root.id && other.priority === part.priority &&
      holdsUp(other.root, part) && holdsUp(part.root, other)
    )
  ).map(({ root }) => root);
}

function clashes(doing: Doing, holder: Doing): boolean {
  return !doing.isPartOf(holder) && holder.resources.some((part) => doing.resources.includes(part));
}
