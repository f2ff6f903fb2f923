import type { Run } from "../engine/run.ts";
import { InputError } from "../ontology/input_error.ts";
import type { Layout } from "../wire/layout.ts";
import { encodeFrame } from "../wire/viewer_frames.ts";
import { type Access, MIN_FRAME_MS } from "../wire/viewer_messages.ts";
import { ChangeLog } from "./change_log.ts";
import type { LiveWorld } from "./live_world.ts";
import { readMessage } from "./read_message.ts";
import { isBehind, type Outlet, ViewerPeer } from "./viewer_peer.ts";

const MAX_FAULTS_SENT = 50;
/** How soon a viewer that was passed over is tried again, should the world be paused. */
const RETRY_MS = 200;

/** The server's end of one socket. */
export interface Channel {
  receive(text: string): void;
  leave(): void;
}

/** Keeps every viewer up to date with a live world, and passes on the controls of those who may use them. */
export class Broadcaster {
  #run: Run;
  #log: ChangeLog;
  #layout: Layout;
  #lastSent = -Infinity;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #timerDue = Infinity;
  readonly #peers = new Set<ViewerPeer>();
  /** Each pose socket, with the count of moves that it has been sent. */
  readonly #poseOutlets = new Map<Outlet, number>();
  readonly #stopListening: () => void;

  constructor(private readonly world: LiveWorld) {
    this.#run = world.run;
    this.#log = new ChangeLog(this.#run.store, 1);
    this.#layout = this.#run.layout;
    this.#stopListening = world.listen(() => this.#sendSoon());
  }

  joinWorld(outlet: Outlet, access: Access): Channel {
    const peer = new ViewerPeer(outlet, access);
    this.#peers.add(peer);
    this.#sendSoon();
    return { receive: (text) => this.#receive(peer, text), leave: () => this.#peers.delete(peer) };
  }

  joinPoses(outlet: Outlet, _access: Access): Channel {
    this.#poseOutlets.set(outlet, 0);
    this.#sendSoon();
    return { receive: () => {}, leave: () => this.#poseOutlets.delete(outlet) };
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#timerDue = -Infinity;
    this.#stopListening();
    this.#log.stop();
  }

  #receive(peer: ViewerPeer, text: string): void {
    try {
      const message = readMessage(text);
      if (message.type === "inspect") peer.inspecting = message.id;
      else if (peer.access === "edit") this.world.control(message);
      else throw new InputError("This link can only watch. The controls need the edit link.");
      this.#sendSoon();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (!isBehind(peer.outlet)) peer.send({ type: "refused", reason: error.message });
    }
  }

  #sendSoon(gap = MIN_FRAME_MS): void {
    const due = this.#lastSent + gap;
    if (due >= this.#timerDue) return;
    clearTimeout(this.#timer);
    this.#timerDue = due;
    this.#timer = setTimeout(() => this.#send(), Math.max(0, due - performance.now()));
  }

  #send(): void {
    this.#timerDue = Infinity;
    this.#lastSent = performance.now();
    if (this.world.run !== this.#run) this.#followNewRun();
    const news = this.#takeNews();
    for (const peer of this.#peers) this.#sendNews(peer, news);
    this.#sendPoses();
  }

  #followNewRun(): void {
    this.#run = this.world.run;
    this.#layout = this.#run.layout;
    this.#log.stop();
    this.#log = new ChangeLog(this.#run.store, this.#log.epoch + 1);
    for (const outlet of this.#poseOutlets.keys()) this.#poseOutlets.set(outlet, 0);
  }

  /** The messages that every viewer must have in order, already as text. */
  #takeNews(): string[] {
    const { layout } = this.#run;
    const news = [this.#log.takeChanges(), layout === this.#layout ? null : { type: "layout", layout }];
    this.#layout = layout;
    return this.#peers.size === 0 ? [] : news.filter((message) => message).map((message) => JSON.stringify(message));
  }

  #sendNews(peer: ViewerPeer, news: readonly string[]): void {
    if (isBehind(peer.outlet)) {
      if (news.length > 0) peer.epoch = null;
      return this.#sendSoon(RETRY_MS);
    }
    if (peer.epoch === this.#log.epoch) news.forEach((text) => peer.outlet.send(text));
    else this.#sendWorld(peer);
    const { metrics, faults } = this.#run;
    const results = { metrics, faults: faults.slice(-MAX_FAULTS_SENT), faultCount: faults.length };
    peer.update({ type: "results", results });
    peer.update({ type: "status", status: this.world.status });
    const id = peer.inspecting;
    if (id !== null) peer.update({ type: "inspection", id, summary: this.#run.inspect(id) });
  }

  #sendWorld(peer: ViewerPeer): void {
    const { name, seed, params, minds, contextFields, layout, ontology } = this.#run;
    const { epoch } = this.#log;
    const [concepts, entities] = [ontology.all(), this.#log.entities()];
    peer.epoch = epoch;
    peer.send({
      type: "world",
      epoch,
      access: peer.access,
      name,
      seed,
      params,
      minds,
      contextFields,
      concepts,
      layout,
      entities,
    });
  }

  #sendPoses(): void {
    const frames = new Map<number, Uint8Array<ArrayBuffer>>();
    for (const [outlet, moves] of this.#poseOutlets) {
      if (moves === this.#log.moves) continue;
      if (isBehind(outlet)) {
        this.#sendSoon(RETRY_MS);
        continue;
      }
      if (!frames.has(moves)) frames.set(moves, encodeFrame(this.#log.frameSince(moves)));
      outlet.send(frames.get(moves)!);
      this.#poseOutlets.set(outlet, this.#log.moves);
    }
  }
}
