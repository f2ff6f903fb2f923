import type { RunReport } from "../../host/run_scenario.ts";
import { harmlessText } from "../../sandbox/harmless_text.ts";

const MAX_METRIC_CHARACTERS = 160;

/** The report goes to standard output, and its faults to standard error. `unfinished` words an `ended` of "time". */
export function printReport(report: RunReport, asJson = false, unfinished = "stopped at the time limit of"): void {
  console.log("%s", asJson ? JSON.stringify(report) : harmlessText(describe(report, unfinished)));
  for (const { source, message } of report.faults) {
    console.error("%s", harmlessText(message.startsWith(source) ? message : `${message} (in ${source})`));
  }
}

function describe(report: RunReport, unfinished: string): string {
  const { scenario, seed, simSeconds, wallSeconds, ended, hash, metrics, tables = {} } = report;
  const how = { done: "done after", time: unfinished, error: "had errors, and ended after" }[ended];
  const rows = [
    ...Object.entries(metrics).map(([name, value]) => [name, abridged(JSON.stringify(value))]),
    ...Object.entries(tables).map(([name, { length }]) => [name, `${length} rows (--json prints them)`]),
  ];
  const width = rows.reduce((widest, [name]) => Math.max(widest, name.length), 0);
  return [
    `${scenario}, seed ${seed}: ${how} ${simSeconds} simulated seconds (${wallSeconds.toFixed(1)} s here)`,
    ...rows.map(([name, value]) => `  ${name.padEnd(width)}  ${value}`),
    ...hash ? [`hash ${hash}`] : [],
  ].join("\n");
}

function abridged(json: string): string {
  if (json.length <= MAX_METRIC_CHARACTERS) return json;
  return `${json.slice(0, MAX_METRIC_CHARACTERS).toWellFormed()}… (--json prints all ${json.length} characters)`;
}
