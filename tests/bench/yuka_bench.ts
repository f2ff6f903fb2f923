// A thousand people wander through a hundred rooms and see each other: Yuka's time over Incarna's.
import { incarnaSide } from "./rooms/incarna_side.ts";
import { THOUSAND } from "./rooms/plan.ts";
import { yukaSide } from "./rooms/yuka_side.ts";
import { ratios, secondsOf, timeInTurns } from "./sides.ts";

const SCHEDULE = { warmUpTicks: 200, rounds: 4, ticksPerTurn: 100 };

export default async function measure(): Promise<object> {
  const sides = [
    await incarnaSide(THOUSAND, secondsOf(SCHEDULE)),
    yukaSide(THOUSAND, "nearby"),
    yukaSide(THOUSAND, "all"),
  ];
  const costs = await timeInTurns(sides, SCHEDULE);
  const [incarna, yuka, allWalls] = await Promise.all(
    sides.map(async (side, i) => ({ ...costs[i], ...await side.finish() })),
  );
  return {
    ...ratios(yuka, incarna),
    incarna,
    yuka,
    yukaTestingAllWalls: { ...ratios(allWalls, incarna), ...allWalls },
  };
}
