import { complaintOf } from "../basics/input_error.ts";
import type { Run } from "../engine/run.ts";
import { InputError } from "../basics/input_error.ts";
import { type Access, type Driving, MIN_FRAME_MS, playedBy, type ViewerMessage } from "../wire/viewer_messages.ts";
import { AreaOfInterest } from "./area_of_interest.ts";
import { Feed } from "./feed.ts";
import { Inspections } from "./inspections.ts";
import type { LiveWorld } from "./live_world.ts";
import { PlayerScenery } from "./player_scenery.ts";
import { readMessage } from "./read_message.ts";
import { Seats } from "./seats.ts";
import { isBehind, type Outlet, type PoseOutlet, ViewerPeer } from "./viewer_peer.ts";

const MAX_FAULTS_SENT = 50;
/** How soon a viewer that was passed over is tried again, should the world be paused. */
const RETRY_MS = 200;

/** The server's end of one socket. */
export interface Channel {
  receive(text: string): void;
  leave(): void;
}

/** What is kept for one run, and dropped with it. */
interface Showing {
  run: Run;
  feed: Feed;
  /** By the body played. */
  players: Map<string, { scenery: PlayerScenery; feed: Feed }>;
  seats: Seats;
  inspections: Inspections;
}

/** Keeps every viewer up to date with a live world, and passes on the controls and orders of those who may give them. */
export class Broadcaster {
  #showing: Showing;
  #lastSent = -Infinity;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #timerDue = Infinity;
  readonly #peers = new Set<ViewerPeer>();
  readonly #poseOutlets = new Set<PoseOutlet>();
  readonly #stopListening: () => void;

  constructor(private readonly world: LiveWorld) {
    this.#showing = this.#show(world.run, 1);
    this.#stopListening = world.listen(() => {
      if (world.run !== this.#showing.run) this.#followNewRun();
      this.#sendSoon();
    });
  }

  joinWorld(outlet: Outlet, access: Access): Channel {
    const peer = new ViewerPeer(outlet, access);
    this.#peers.add(peer);
    this.#seatPlayer(peer);
    this.#sendSoon();
    return {
      receive: (text) => this.#refusing(peer, () => this.#receive(peer, readMessage(text))),
      leave: () => this.#leave(peer),
    };
  }

  joinPoses(outlet: Outlet, access: Access): Channel {
    const poses: PoseOutlet = { outlet, access, area: null };
    this.#poseOutlets.add(poses);
    this.#sendSoon();
    const aim = (text: string): void => {
      const message = readMessage(text);
      if (message.type === "camera") poses.area = new AreaOfInterest(message, playedBy(access));
      this.#sendSoon();
    };
    // This socket has no way to refuse. The other is sent the same camera, and says what is wrong with it.
    return { receive: (text) => complaintOf(() => aim(text)), leave: () => this.#poseOutlets.delete(poses) };
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#timerDue = -Infinity;
    this.#stopListening();
    this.#stopShowing();
    this.#peers.clear();
  }

  #show(run: Run, epoch: number): Showing {
    const [seats, feed] = [new Seats(run), new Feed(run, epoch)];
    const inspections = new Inspections(run, {
      peers: () => [...this.#peers].filter((peer) => feed.reaches(peer)),
      drivenMind: (id) => seats.of(id)?.mind,
    });
    return { run, feed, players: new Map(), seats, inspections };
  }

  #stopShowing(): void {
    this.#showing.feed.close();
    this.#showing.inspections.close();
  }

  #followNewRun(): void {
    this.#stopShowing();
    this.#showing = this.#show(this.world.run, this.#showing.feed.epoch + 1);
    for (const peer of this.#peers) this.#seatPlayer(peer);
  }

  #seatPlayer(peer: ViewerPeer): void {
    const id = playedBy(peer.access);
    if (id !== null) this.#refusing(peer, () => this.#drive(peer, { type: "take", id }));
  }

  #leave(peer: ViewerPeer): void {
    if (!this.#peers.delete(peer)) return;
    const { seats, run } = this.#showing;
    seats.leave(peer);
    run.flush();
    this.#sendSoon();
  }

  #receive(peer: ViewerPeer, message: ViewerMessage): void {
    if (message.type === "camera") peer.area = new AreaOfInterest(message, playedBy(peer.access));
    else if (message.type === "inspect") {
      if (playedBy(peer.access) !== null) throw new InputError("A player's link has no inspector.");
      peer.look(message);
    } else if ("id" in message) this.#drive(peer, message);
    else if (peer.access === "edit") this.world.control(message);
    else if (peer.access === "view") throw new InputError("This link can only watch. The controls need the edit link.");
    else throw new InputError("A player's link cannot control the run.");
    this.#sendSoon();
  }

  #drive(peer: ViewerPeer, message: Driving): void {
    const { seats, run } = this.#showing;
    for (const verdict of seats.receive(peer, message)) {
      verdict.then((reason) => {
        if (reason !== null && run === this.#showing.run) this.#refuse(peer, reason);
        this.#sendSoon();
      });
    }
    run.flush();
  }

  #refusing(peer: ViewerPeer, attempt: () => void): void {
    try {
      attempt();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.#refuse(peer, error.message);
    }
  }

  #refuse(peer: ViewerPeer, reason: string): void {
    if (this.#peers.has(peer) && !isBehind(peer.outlet)) peer.send({ type: "refused", reason });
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
    const peers = Map.groupBy(this.#peers, ({ access }) => playedBy(access));
    const outlets = Map.groupBy(this.#poseOutlets, ({ access }) => playedBy(access));
    for (const player of new Set([null, ...peers.keys(), ...outlets.keys()])) {
      const feed = player === null ? this.#showing.feed : this.#playerFeed(player);
      if (!feed.send(peers.get(player) ?? [], outlets.get(player) ?? [])) this.#sendSoon(RETRY_MS);
    }
    for (const peer of this.#peers) {
      if (isBehind(peer.outlet)) this.#sendSoon(RETRY_MS);
      else this.#sendState(peer);
    }
    this.#showing.inspections.refresh();
  }

  #playerFeed(body: string): Feed {
    const { run, players, seats, feed: { epoch } } = this.#showing;
    if (!players.has(body)) {
      const scenery = new PlayerScenery(run, body);
      players.set(body, { scenery, feed: new Feed(scenery, epoch) });
    }
    const { scenery, feed } = players.get(body)!;
    scenery.follow(seats.played(body));
    return feed;
  }

  #sendState(peer: ViewerPeer): void {
    const { run, seats } = this.#showing;
    const { status } = this.world;
    peer.update({ type: "seat", seat: seats.heldBy(peer)?.view ?? null });
    // An error may quote the script.
    if (playedBy(peer.access) !== null) return peer.update({ type: "status", status: { ...status, error: null } });
    const { metrics, faults } = run;
    const results = { metrics, faults: faults.slice(-MAX_FAULTS_SENT), faultCount: faults.length };
    peer.update({ type: "results", results });
    peer.update({ type: "status", status });
    const id = peer.inspecting;
    if (id !== null) peer.update({ type: "inspection", id, summary: run.inspect(id) });
  }
}
