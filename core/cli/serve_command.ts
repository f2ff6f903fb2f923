import { spawn } from "node:child_process";
import type { Command } from "commander";
import { harmlessText } from "../sandbox/harmless_text.ts";
import { addScenarioOptions, type ScenarioFlags, toRunOptions, wholeNumber } from "./scenario_options.ts";

interface ServeFlags extends ScenarioFlags {
  port?: number;
  host?: string;
  open: boolean;
}

const OPENERS: Record<string, string[]> = { darwin: ["open"], windows: ["rundll32", "url.dll,FileProtocolHandler"] };

export function addServeCommand(program: Command): void {
  addScenarioOptions(
    program.command("serve").description("run a scenario in real time, show it in the browser, and reload it on save"),
  )
    .option("--port <n>", "the port to listen on; 0 picks a free one", wholeNumber(65_535))
    .option("--host <address>", "the address to listen on (default: this machine only)")
    .option("--no-open", "do not open the browser")
    .addHelpText("after", "\nExample:\n  incarna serve fire-incident --set people=3")
    .action(serveScenario);
}

async function serveScenario(scenario: string, flags: ServeFlags): Promise<void> {
  const [{ serve }, { startRun }] = await Promise.all([import("../server/serve.ts"), import("../host/start_run.ts")]);
  const notify = (text: string): void => console.error("%s", harmlessText(text));
  const server = await serve({
    host: flags.host,
    port: flags.port,
    onNotice: notify,
    async load() {
      const run = await startRun(scenario, toRunOptions(flags));
      return { run, files: run.files };
    },
  });
  const { edit, view } = server;
  console.log(
    "%s",
    flags.json ? JSON.stringify({ edit, view }) : `Control: ${edit}\nWatch:   ${view}\nPress Ctrl+C to stop.`,
  );
  if (flags.open) openBrowser(edit, () => notify("No browser could be opened. Open the first link yourself."));
  for (const signal of Deno.build.os === "windows" ? ["SIGINT"] as const : ["SIGINT", "SIGTERM"] as const) {
    Deno.addSignalListener(signal, () => server.close().finally(() => Deno.exit(0)));
  }
}

function openBrowser(url: string, onFailure: () => void): void {
  const preferred = Deno.env.get("BROWSER");
  const [program, ...args] = preferred ? [preferred] : OPENERS[Deno.build.os] ?? ["xdg-open"];
  spawn(program, [...args, url], { stdio: "ignore", detached: true })
    .on("error", onFailure)
    .on("exit", (code) => code && onFailure())
    .unref();
}
