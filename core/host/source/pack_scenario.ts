import type { JsonMap } from "../../basics/json.ts";
import { resolveParams } from "../../engine/params.ts";
import { GuestFailure } from "../../engine/peer.ts";
import type { Home, PackedScenario } from "./packed_scenario.ts";
import { type HostOptions, type StartedRun, startRun } from "../start_run.ts";

export interface Packing {
  packed: PackedScenario;
  home: Home;
  /** The scenario's own name. */
  name: string;
  /** For each variant, the parameters with their defaults, and the plugins' options given; null if its setup crashed. */
  params: (JsonMap | null)[];
}

/**
 * Bundles a scenario once, and sets it up once for each variant, to learn which levels it loads. It rejects with an
 * InputError for a mistake in any variant, and with a GuestFailure if all of them crash.
 */
export async function packScenario(
  scenario: string | URL,
  options: HostOptions = {},
  variants: readonly Pick<HostOptions, "seed" | "params">[] = [{}],
): Promise<Packing> {
  const params: Packing["params"] = [];
  let packing: Packing | undefined;
  let failure: GuestFailure | undefined;
  for (const variant of variants) {
    try {
      const run = await startRun(packing?.packed ?? scenario, { ...options, ...variant, home: packing?.home });
      await run.close();
      params.push({ ...run.params, ...givenOptions(run, variant.params) });
      const packed = run.pack();
      packing ??= { packed, home: run.home!, name: run.name, params };
      const { loaded } = packing.packed.levels;
      loaded.push(...packed.levels.loaded.filter(({ name }) => !loaded.some((known) => known.name === name)));
    } catch (error) {
      if (!(error instanceof GuestFailure)) throw error;
      params.push(null);
      failure ??= error;
    }
  }
  if (!packing) throw failure;
  return packing;
}

/** Those of the given parameters that are plugins' options, each read as its type. */
function givenOptions({ name, optionFields }: StartedRun, given: HostOptions["params"] = {}): JsonMap {
  const fields = Object.entries(optionFields).filter(([key]) => Object.hasOwn(given, key));
  return resolveParams(name, Object.fromEntries(fields), Object.fromEntries(fields.map(([key]) => [key, given[key]])));
}
