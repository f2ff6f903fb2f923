import type { Guest } from "../engine/peer.ts";
import { bundle, type PluginModules } from "../sandbox/bundle.ts";
import { Sandbox, type SandboxOptions } from "../sandbox/sandbox.ts";

export const RUNTIME = new URL("../sdk/worker.ts", import.meta.url);

export interface SandboxedGuest extends Guest {
  /** The author's files that went into it. */
  readonly files: string[];
}

/** Bundles a script and starts it in a sandbox. */
export async function sandboxedGuest(
  entry: string,
  options: SandboxOptions,
  plugins?: PluginModules,
): Promise<SandboxedGuest> {
  const bundled = await bundle({ entry, runtime: RUNTIME, plugins });
  const sandbox = await Sandbox.start(bundled, options);
  return {
    name: bundled.name,
    files: [...bundled.files],
    inHost: false,
    request: (request) => sandbox.request(request),
    locate: (stack) => bundled.locate(stack),
    close: () => sandbox.close(),
  };
}
