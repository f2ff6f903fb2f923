/** What the user has allowed a script to reach. The host checks and carries out every such request. */
export interface Grants {
  /** Absolute paths of files or folders, from `--allow-read PATH`. */
  read: string[];
  /** `host` for any port, or `host:port`, from `--allow-net HOST`. */
  net: string[];
  /** Said on refusing a call, where the usual advice to use those flags would not help. */
  refusal?: string;
}

export const NO_GRANTS: Grants = { read: [], net: [] };
