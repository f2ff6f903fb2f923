import type { Run } from "../engine/run.ts";
import type { MindView } from "../wire/report.ts";
import { History, HISTORY_KINDS } from "./history.ts";
import { MetricSeries } from "./metric_series.ts";
import { isBehind, type ViewerPeer } from "./viewer_peer.ts";

/** These answers are long, and some take a round trip to the script, so they go out less often than frames. */
const ROUND_MS = 200;

export interface InspectionSetting {
  /** Those who have been sent this run's world, and may inspect it. */
  peers(): ViewerPeer[];
  /** The beliefs of a body that has been taken over, which the script does not have. */
  drivenMind(id: string): MindView | undefined;
}

/** Keeps one run's history, and sends each viewer only what its open panels show. */
export class Inspections {
  readonly #history: History;
  readonly #series = new MetricSeries();
  readonly #stopListening: (() => void)[];
  #measuring = false;
  #state: "idle" | "busy" | "wanted again" | "closed" = "idle";
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly run: Run, private readonly setting: InspectionSetting) {
    this.#history = new History(run.ontology);
    for (const [name, value] of Object.entries(run.metrics)) this.#series.note(name, run.time, value);
    this.#stopListening = [
      run.onTrace((record) => this.#history.note(record), HISTORY_KINDS),
      run.onTrace(({ t, agent, key, value }) => this.#series.note(agent ? `${agent}.${key}` : `${key}`, t, value), [
        "metric",
      ]),
    ];
  }

  /** Something may have changed: the run, or what a viewer looks at. */
  refresh(): void {
    if (this.#state === "busy") this.#state = "wanted again";
    if (this.#state !== "idle") return;
    const peers = this.setting.peers().filter(({ inspecting, topic }) => inspecting !== null || topic !== null);
    if (peers.length === 0 && !this.#measuring) return;
    this.#state = "busy";
    this.#round(peers).finally(() => this.#rest());
  }

  close(): void {
    this.#state = "closed";
    clearTimeout(this.#timer);
    for (const stop of this.#stopListening) stop();
  }

  async #round(peers: readonly ViewerPeer[]): Promise<void> {
    const ids = new Set(peers.flatMap(({ inspecting }) => inspecting ?? []));
    const measured = this.#measuring;
    this.#measuring = peers.some(({ topic }) => topic === "timings");
    const [timings, ...views] = await Promise.all([
      measured || this.#measuring ? this.run.measure(this.#measuring) : null,
      ...[...ids].map(async (id) => [id, this.setting.drivenMind(id) ?? await this.run.examine(id)] as const),
    ]);
    if (this.#state === "closed") return;

    const minds = new Map(views);
    for (const peer of this.setting.peers().filter(({ outlet }) => !isBehind(outlet))) {
      const { inspecting: id, asked, topic } = peer;
      if (id !== null && minds.has(id)) {
        peer.update({ type: "mind", id, view: minds.get(id)!, actions: this.#history.actionsOf(id, asked) });
      }
      if (topic === "timeline") peer.update({ type: "timeline", timeline: this.#history.timeline(id) });
      if (topic === "charts") peer.update({ type: "charts", series: this.#series.all() });
      if (topic === "timings" && timings?.ticks) peer.send({ type: "timings", timings });
    }
  }

  #rest(): void {
    if (this.#state === "closed") return;
    this.#timer = setTimeout(() => {
      const again = this.#state === "wanted again";
      this.#state = "idle";
      if (again) this.refresh();
    }, ROUND_MS);
  }
}
