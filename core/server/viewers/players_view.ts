import type { Run } from "../../engine/run.ts";
import { Feed } from "../feed/feed.ts";
import type { LiveSession } from "../layers/live_session.ts";
import { PlayerScenery } from "./player_scenery.ts";
import { isBehind, type PoseOutlet, type ViewerPeer } from "../feed/viewer_peer.ts";

/** What player links are sent of one live run. They are never shown a recording: to them a rewind is a pause. */
export class PlayersView {
  readonly run: Run;
  /** By the body played. */
  readonly #players = new Map<string, { scenery: PlayerScenery; feed: Feed }>();

  constructor(private readonly session: LiveSession, private readonly epoch: number) {
    this.run = session.subject;
  }

  send(body: string, peers: readonly ViewerPeer[], outlets: readonly PoseOutlet[]): void {
    const { seats, status } = this.session;
    if (!this.#players.has(body)) {
      const scenery = new PlayerScenery(this.run, body);
      this.#players.set(body, { scenery, feed: new Feed(scenery, this.epoch, null) });
    }
    const { scenery, feed } = this.#players.get(body)!;
    const ready = peers.filter(({ outlet }) => !isBehind(outlet));
    scenery.follow(seats.played(body));
    feed.send(peers, outlets);
    for (const peer of ready) {
      peer.update({ type: "seat", seat: seats.heldBy(peer)?.view ?? null });
      // An error may quote the script.
      peer.update({ type: "status", status: { ...status, error: null } });
    }
  }
}
