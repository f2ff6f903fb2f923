import type { Channel } from "./broadcaster.ts";
import type { Outlet } from "./viewer_peer.ts";

export const MAX_MESSAGE_CHARACTERS = 4096;
/** A browser opens two. */
export const MAX_SOCKETS = 512;

const GOING_AWAY = 1001;
const UNSUPPORTED_DATA = 1003;
const TOO_BIG = 1009;

/** The open WebSockets of one server, and the limits on them. */
export class Sockets {
  readonly #open = new Set<WebSocket>();

  /** Answers an upgrade request that has passed the guards. */
  accept(request: Request, join: (outlet: Outlet) => Channel): Response {
    if (this.#open.size >= MAX_SOCKETS) {
      return new Response(`This server has reached its limit of ${MAX_SOCKETS} sockets.`, { status: 503 });
    }
    let upgrade: Deno.WebSocketUpgrade;
    try {
      upgrade = Deno.upgradeWebSocket(request);
    } catch {
      return new Response("This address takes only WebSocket connections.", { status: 426 });
    }
    this.#attach(upgrade.socket, join);
    return upgrade.response;
  }

  close(): void {
    for (const socket of this.#open) socket.close(GOING_AWAY, "The server is stopping.");
  }

  #attach(socket: WebSocket, join: (outlet: Outlet) => Channel): void {
    let channel: Channel | undefined;
    this.#open.add(socket);
    socket.onopen = () => channel = join(socket);
    socket.onmessage = ({ data }) => {
      if (typeof data !== "string") socket.close(UNSUPPORTED_DATA, "Messages must be text.");
      else if (data.length <= MAX_MESSAGE_CHARACTERS) channel?.receive(data);
      else socket.close(TOO_BIG, `A message may have at most ${MAX_MESSAGE_CHARACTERS} characters.`);
    };
    socket.onclose = socket.onerror = () => {
      this.#open.delete(socket);
      channel?.leave();
    };
  }
}
