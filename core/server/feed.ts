import type { Layout } from "../wire/layout.ts";
import type { Store } from "../wire/store.ts";
import { encodeFrame } from "../wire/viewer_frames.ts";
import type { WorldMessage } from "../wire/viewer_messages.ts";
import { ChangeLog } from "./change_log.ts";
import { isBehind, type PoseOutlet, type ViewerPeer } from "./viewer_peer.ts";

/** A world that can be shown: the true one, or what one player knows of it. */
export interface Scenery extends Pick<WorldMessage, "name" | "seed" | "params" | "minds" | "contextFields"> {
  readonly store: Store;
  /** A new object whenever it changes. */
  readonly layout: Layout;
}

/** Sends one scenery to its audience, who can learn from it nothing that the scenery does not hold. */
export class Feed {
  readonly #log: ChangeLog;
  #layout: Layout;

  constructor(private readonly scenery: Scenery, readonly epoch: number) {
    this.#log = new ChangeLog(scenery.store, epoch);
    this.#layout = scenery.layout;
  }

  /** Returns whether everyone is now up to date. Someone who is behind is passed over. */
  send(peers: readonly ViewerPeer[], outlets: readonly PoseOutlet[]): boolean {
    const { layout } = this.scenery;
    const news = [this.#log.takeChanges(), layout === this.#layout ? null : { type: "layout", layout }];
    this.#layout = layout;
    const texts = peers.length === 0 ? [] : news.filter((message) => message).map((message) => JSON.stringify(message));
    const frames = new Map<number, Uint8Array<ArrayBuffer>>();
    return [
      ...peers.map((peer) => this.#sendNews(peer, texts)),
      ...outlets.map((outlet) => this.#sendPoses(outlet, frames)),
    ].every(Boolean);
  }

  close(): void {
    this.#log.stop();
  }

  #sendNews(peer: ViewerPeer, news: readonly string[]): boolean {
    if (isBehind(peer.outlet)) {
      if (news.length > 0) peer.epoch = null;
      return false;
    }
    if (peer.epoch === this.epoch) news.forEach((text) => peer.outlet.send(text));
    else this.#sendWorld(peer);
    return true;
  }

  #sendWorld(peer: ViewerPeer): void {
    const { name, seed, params, minds, contextFields, layout, store } = this.scenery;
    const about = { epoch: this.epoch, access: peer.access, name, seed, params, minds, contextFields };
    peer.epoch = this.epoch;
    peer.send({ type: "world", ...about, concepts: store.ontology.all(), layout, entities: this.#log.entities() });
  }

  /** `frames` holds those already encoded, by the count of moves that they start from. */
  #sendPoses(poses: PoseOutlet, frames: Map<number, Uint8Array<ArrayBuffer>>): boolean {
    const { outlet, moves } = poses;
    if (moves === this.#log.moves) return true;
    if (isBehind(outlet)) return false;
    if (!frames.has(moves)) frames.set(moves, encodeFrame(this.#log.frameSince(moves)));
    outlet.send(frames.get(moves)!);
    poses.moves = this.#log.moves;
    return true;
  }
}
