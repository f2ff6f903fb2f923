import assert from "node:assert/strict";
import { after, before, describe, it } from "#bdd";
import { hostNames } from "../../core/server/addresses.ts";
import { createApp } from "../../core/server/app.ts";
import { Broadcaster } from "../../core/server/broadcaster.ts";
import { newTokens } from "../../core/server/guards.ts";
import { LiveWorld } from "../../core/server/live_world.ts";
import { Sockets } from "../../core/server/sockets.ts";
import { MAX_BUFFERED_BYTES } from "../../core/server/viewer_peer.ts";
import { decodeFrame } from "../../core/wire/viewer_frames.ts";
import { POSE_SOCKET, WORLD_SOCKET } from "../../core/wire/viewer_messages.ts";
import { eventually } from "./eventually.ts";
import { pacingScenario, ScenarioFolder } from "./scenario_folder.ts";

const PATHS = ["/", "/viewer.js", "/viewer.css", "/api/world", WORLD_SOCKET, POSE_SOCKET, "/nothing"];

describe("the app, with no port", () => {
  const tokens = newTokens();
  let scenario: ScenarioFolder;
  let world: LiveWorld;
  let broadcaster: Broadcaster;

  before(async () => {
    scenario = new ScenarioFolder(pacingScenario("pacing"));
    world = await LiveWorld.start(scenario);
    broadcaster = new Broadcaster(world);
  });

  after(async () => {
    broadcaster?.close();
    await world?.close();
    scenario.remove();
  });

  /** The request goes straight to the app, so the host in it is only text. */
  async function ask(
    path: string,
    { token = tokens.view, host = "localhost:4620", bound = "127.0.0.1", origin = "" } = {},
  ): Promise<Response> {
    const viewer = { script: "", styles: "" };
    const app = createApp({ world, broadcaster, sockets: new Sockets(), viewer, tokens, hostNames: hostNames(bound) });
    return await app.request(`http://${host}${path}?token=${token}`, { headers: origin ? { origin } : {} });
  }

  it("needs its token for everything", async () => {
    for (const token of ["", "wrong", tokens.edit.slice(1), newTokens().edit]) {
      for (const path of PATHS) assert.equal((await ask(path, { token })).status, 401, path);
    }
  });

  it("refuses a foreign host name, even with the token", async () => {
    for (const host of ["other.invalid", "localhost.other.invalid:4620", "192.0.2.1"]) {
      for (const path of PATHS) assert.equal((await ask(path, { host })).status, 403, path);
    }
    for (const host of ["127.0.0.1:4620", "[::1]:4620"]) assert.equal((await ask("/", { host })).status, 200);
  });

  it("answers to any address but no foreign name when bound to every interface", async () => {
    assert.equal((await ask("/", { bound: "0.0.0.0", host: "192.0.2.1:4620" })).status, 200);
    assert.equal((await ask("/", { bound: "0.0.0.0", host: "other.invalid:4620" })).status, 403);
  });

  it("refuses pages from another origin, on the same machine too", async () => {
    for (const origin of ["http://other.invalid", "http://localhost:4621", "null"]) {
      for (const path of PATHS) assert.equal((await ask(path, { origin })).status, 403, path);
    }
    assert.equal((await ask("/", { origin: "http://localhost:4620" })).status, 200);
  });

  it("serves a page that may load nothing from elsewhere, and that keeps the edit token from a watcher", async () => {
    const response = await ask("/");
    assert.match(response.headers.get("content-security-policy")!, /^default-src 'none'; script-src 'self';/);
    assert.equal(response.headers.get("referrer-policy"), "no-referrer");
    assert.ok(!(await response.text()).includes(tokens.edit));
  });

  it("tells a plain request to a socket's address to upgrade", async () => {
    assert.equal((await ask(WORLD_SOCKET)).status, 426);
  });

  it("describes a world that runs with nobody connected", async () => {
    await eventually(async () => {
      const { time, entities } = await (await ask("/api/world")).json();
      const ada = entities.find(({ id }: { id: string }) => id === "ada");
      return time > 0 && ada.concept === "Human" && ada.at[0] > 1.1;
    });
  });

  it("passes over a viewer that does not read, and brings it up to date once it does", async () => {
    const outlet = <T>(bufferedAmount: number) => {
      const sent: T[] = [];
      return { bufferedAmount, sent, send: (data: unknown) => void sent.push(data as T) };
    };
    const [quick, slow] = [outlet<Uint8Array>(0), outlet<Uint8Array>(MAX_BUFFERED_BYTES + 1)];
    const slowWorld = outlet<string>(MAX_BUFFERED_BYTES + 1);
    for (const poses of [quick, slow]) broadcaster.joinPoses(poses);
    broadcaster.joinWorld(slowWorld, "view");
    await eventually(() => quick.sent.length > 3);
    assert.deepEqual([slow.sent, slowWorld.sent], [[], []]);

    world.control({ type: "pause" });
    slow.bufferedAmount = slowWorld.bufferedAmount = 0;
    await eventually(() => {
      const [x] = world.run.store.get("ada")!.at;
      return slow.sent.some((bytes) => Math.abs(decodeFrame(bytes).poses[0][1].at[0] - x) < 0.001);
    });
    assert.equal(JSON.parse(slowWorld.sent[0]).type, "world");
  });
});
