import { signal } from "@preact/signals";
import type { AgentSummary } from "../../core/wire/report.ts";
import { TICK_SECONDS } from "../../core/wire/time.ts";
import type { Frame } from "../../core/wire/viewer_frames.ts";
import { MIN_FRAME_MS, type Results, type ServerMessage, type Status } from "../../core/wire/viewer_messages.ts";
import { Replica } from "./replica.ts";

/** A glide outlasts the gap between frames, so that a late frame causes no stutter. */
const GLIDE_FRAMES = 1.6;
const MAX_EARLY_FRAMES = 256;

/** "expired": the server is there, but it is not the one that gave out this token. */
export type LinkState = "connecting" | "live" | "reconnecting" | "expired";

/** All that the scene and the panels show. */
export class ViewerState {
  readonly world = signal<Replica | null>(null);
  /** Counts the changes within `world`, which is updated in place. */
  readonly revision = signal(0);
  readonly status = signal<Status>({ time: 0, playing: false, speed: 1, over: false, error: null });
  readonly results = signal<Results>({ metrics: {}, faults: [], faultCount: 0 });
  readonly link = signal<LinkState>("connecting");
  readonly refusal = signal<string | null>(null);
  readonly selected = signal<string | null>(null);
  readonly fullWalls = signal(false);
  readonly showNames = signal(true);
  readonly #inspection = signal<{ id: string; summary: AgentSummary | null } | null>(null);
  /** Frames of a run whose world is still on its way. */
  #earlyFrames: Frame[] = [];

  /** What the selected body is about. */
  get summary(): AgentSummary | null {
    const inspection = this.#inspection.value;
    return inspection?.id === this.selected.value ? inspection.summary : null;
  }

  get canControl(): boolean {
    return this.link.value === "live" && this.world.value?.about.access === "edit";
  }

  receive(message: ServerMessage): void {
    const world = this.world.value;
    if (message.type === "world") this.#replaceWorld(new Replica(message));
    else if (message.type === "changes") world?.applyChanges(message);
    else if (message.type === "layout" && world) world.layout = message.layout;
    else if (message.type === "status") this.status.value = message.status;
    else if (message.type === "results") this.results.value = message.results;
    else if (message.type === "inspection") this.#inspection.value = message;
    else if (message.type === "refused") this.refusal.value = message.reason;
    if (message.type !== "status" && message.type !== "results") this.revision.value++;
  }

  receiveFrame(frame: Frame): void {
    const world = this.world.value;
    if (frame.epoch === world?.about.epoch) world.applyFrame(frame, this.#glideMs());
    else if (frame.epoch > (world?.about.epoch ?? 0)) {
      if (this.#earlyFrames.push(frame) > MAX_EARLY_FRAMES) this.#earlyFrames.shift();
    }
    this.revision.value++;
  }

  #replaceWorld(world: Replica): void {
    this.world.value = world;
    for (const frame of this.#earlyFrames.splice(0)) this.receiveFrame(frame);
  }

  #glideMs(): number {
    const { speed, playing } = this.status.value;
    const tickMs = speed === "max" || !playing ? 0 : 1000 * TICK_SECONDS / speed;
    return GLIDE_FRAMES * Math.max(MIN_FRAME_MS, tickMs);
  }
}
