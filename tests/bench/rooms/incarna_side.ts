import { type HostOptions, startRun } from "../../../core/host/start_run.ts";
import type { Side } from "../sides.ts";
import { LOOKS_PER_SECOND, PEOPLE_PER_ROOM, type Size } from "./plan.ts";

/** The rooms in Incarna, with minds that wander for `seconds` and then report how many people they saw. */
export async function incarnaSide(size: Size, seconds: number, options: HostOptions = {}): Promise<Side> {
  const run = await startRun(new URL("./scenario.ts", import.meta.url), { ...options, params: { ...size, seconds } });
  return {
    step: () => run.step(),
    async finish() {
      while (!run.over) await run.step();
      await run.finish();
      await run.close();
      if (run.faults.length > 0) throw new Error(`The benchmark's scenario failed: ${run.faults[0].message}`);
      const sightings = Object.values(run.metrics).reduce((sum: number, count) => sum + Number(count), 0);
      const looks = size.columns * size.rows * PEOPLE_PER_ROOM * seconds * LOOKS_PER_SECOND;
      return { sightingsPerLook: +(sightings / looks).toFixed(2), hash: run.hash };
    },
  };
}
