import { resolve } from "node:path";

/** The folder in which the user typed `deno task incarna`, which moves to Incarna's own. Otherwise undefined. */
export function taskFolder(): string | undefined {
  const checkout = resolve(import.meta.dirname!, "../..");
  return Deno.realPathSync(Deno.cwd()) === checkout ? Deno.env.get("INIT_CWD") : undefined;
}

/** Where the user typed the command. */
export function userFolder(): string {
  return taskFolder() ?? Deno.cwd();
}

export function userPath(path: string): string {
  return resolve(userFolder(), path);
}
