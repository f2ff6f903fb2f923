import { Human } from "incarna/concepts";
import { addCorridor } from "./building.ts";
import { rounded, type Trial } from "./trial.ts";

const LENGTH = 40;
const [FASTEST, SLOWEST] = [26, 34];

/** Test 1: one person at 1.33 m/s in a corridor of 2 by 40 m. */
export const corridor: Trial = {
  wanted: `${FASTEST} to ${SLOWEST} seconds`,

  build(stage) {
    addCorridor(stage, [-1, 0], [LENGTH + 2, 2]);
    const args = { to: [LENGTH + 1, 1], within: 0.2 };
    stage.add(Human, { id: "ada", at: [0, 1], speed: 1.33, mind: "walker", args });
  },

  async measure(stage) {
    await stage.until(() => (stage.get(Human, "ada")?.at[0] ?? Infinity) >= LENGTH);
    return { seconds: rounded(stage.time), inRange: stage.time >= FASTEST && stage.time <= SLOWEST };
  },
};
