// Attending to five properties of every object, over attending to one property of a fifth of them.
import { LOOKS_PER_SECOND, OBSERVERS } from "./attention/plan.ts";
import { scenarioSide } from "./scenario_side.ts";
import { ratios, secondsOf, timeInTurns } from "./sides.ts";

const SCHEDULE = { warmUpTicks: 200, rounds: 5, ticksPerTurn: 120 };

export default async function measure(): Promise<object> {
  const seconds = secondsOf(SCHEDULE), looks = OBSERVERS * LOOKS_PER_SECOND * seconds;
  const side = (filtered: boolean) =>
    scenarioSide(new URL("./attention/scenario.ts", import.meta.url), { params: { filtered, seconds } }, (total) => ({
      perceptsPerLook: +(total("percepts") / looks).toFixed(1),
      propertiesPerLook: +(total("properties") / looks).toFixed(1),
    }));
  const sides = [await side(false), await side(true)];
  const costs = await timeInTurns(sides, SCHEDULE);
  const [everything, filtered] = await Promise.all(
    sides.map(async (side, i) => ({ ...costs[i], ...await side.finish() })),
  );
  return { ...ratios(everything, filtered), everything, filtered };
}
