import { fileURLToPath } from "node:url";

export const CHECKOUT = fileURLToPath(new URL("../../", import.meta.url));

/** The arguments to Deno that start the command line. */
export const INCARNA = [
  "run",
  "--quiet",
  "--allow-all",
  "--config",
  `${CHECKOUT}deno.json`,
  `${CHECKOUT}core/cli/main.ts`,
];

/** Runs Deno in a process of its own. */
export async function deno(args: string[], cwd = CHECKOUT, env: Record<string, string> = {}) {
  const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args,
    cwd,
    env: { NO_COLOR: "1", INIT_CWD: cwd, ...env },
    stdin: "null",
  }).output();
  return { code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
}

export function incarna(args: string[], cwd = CHECKOUT, env: Record<string, string> = {}) {
  return deno([...INCARNA, ...args], cwd, env);
}
