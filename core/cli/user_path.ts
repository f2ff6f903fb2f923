import { resolve } from "node:path";

/** Where the user typed the command. `deno task` moves to the checkout, and leaves the old folder in INIT_CWD. */
export function userFolder(): string {
  const checkout = resolve(import.meta.dirname!, "../..");
  return Deno.realPathSync(Deno.cwd()) === checkout ? Deno.env.get("INIT_CWD") ?? checkout : Deno.cwd();
}

export function userPath(path: string): string {
  return resolve(userFolder(), path);
}
