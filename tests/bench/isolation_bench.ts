// The thousand wanderers with the bundled plugins in a sandbox, over the same with them in the host.
import { incarnaSide } from "./rooms/incarna_side.ts";
import { THOUSAND } from "./rooms/plan.ts";
import { ratios, secondsOf, timeInTurns } from "./sides.ts";

const SCHEDULE = { warmUpTicks: 200, rounds: 4, ticksPerTurn: 100 };

export default async function measure(): Promise<object> {
  const seconds = secondsOf(SCHEDULE);
  const sides = [await incarnaSide(THOUSAND, seconds, { isolate: "all" }), await incarnaSide(THOUSAND, seconds)];
  const costs = await timeInTurns(sides, SCHEDULE);
  const [sandboxed, inHost] = await Promise.all(
    sides.map(async (side, i) => ({ ...costs[i], ...await side.finish() })),
  );
  return { ...ratios(sandboxed, inHost), sandboxed, inHost };
}
