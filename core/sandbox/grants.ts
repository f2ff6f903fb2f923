import type { Answer, Ask } from "./protocol.ts";

/** What the user has allowed a script to reach. The host checks and carries out every such request. */
export interface Grants {
  /** Absolute paths of files or folders, from `--allow-read PATH`. */
  read: string[];
  /** `host` for any port, or `host:port`, from `--allow-net HOST`. */
  net: string[];
  /** Said on refusing a call, where the usual advice to use those flags would not help. */
  refusal?: string;
  /** Where the user typed the command. A refusal then advises a path from there, and tells the script no more. */
  from?: string;
  /** Stands between each call and its answer. */
  through?(ask: Ask, carryOut: () => Promise<Answer>): Promise<Answer>;
}

export const NO_GRANTS: Grants = { read: [], net: [] };

/** Those of the hosts that a plugin asks for which the run has been granted. */
export function coveredHosts(wanted: readonly string[], { net }: Grants): string[] {
  return wanted.filter((host) => net.includes(host) || net.includes(host.replace(/:\d+$/, "")));
}
