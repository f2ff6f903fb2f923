import { distance, type Stage } from "incarna";
import { Human, MoveTo } from "incarna/concepts";
import type { Exit } from "./exits.ts";

/** Someone whose walk ends this much short of an exit's reach is at the exit still, in metres. */
const NEAR_ENOUGH = 0.3;
/** Turns come at ticks, and what one is late by, up to this many seconds, is made up by the next. */
const TICK = 0.05;

/**
 * Takes people out of the world as they reach an exit, no faster than its width allows. The floor ends there, so
 * nobody is held up by those who have gone ahead: unchecked, a doorway 1 m wide would pass twice what it does indoors.
 */
export function letOut(stage: Stage, exits: readonly Exit[], flow: number, onLeave: (exit: Exit) => void): void {
  const queues = exits.map((exit) => ({ exit, waiting: new Set<string>(), nextTurn: 0 }));
  const admitted = new Set<string>();
  stage.onEnded(MoveTo, ({ agent, args: { target }, outcome }) => {
    if (!outcome.ok || typeof target === "string" || admitted.has(agent)) return;
    const queue = queues.find(({ exit }) => distance(exit.at, target) === 0);
    const at = stage.get(Human, agent)?.at;
    if (!queue || !at || Math.hypot(at[0] - target[0], at[2] - target[2]) > queue.exit.within + NEAR_ENOUGH) return;
    queue.waiting.add(agent);
    admitted.add(agent);
  });

  void (async () => {
    while (true) {
      await stage.wait(TICK);
      for (const queue of queues) {
        for (const agent of queue.waiting) {
          if (queue.nextTurn > stage.time) break;
          queue.waiting.delete(agent);
          queue.nextTurn = Math.max(queue.nextTurn, stage.time - TICK) + 1 / (flow * queue.exit.width);
          if (stage.get(Human, agent)) stage.remove(agent);
          onLeave(queue.exit);
        }
      }
    }
  })();
}
