// The two phases in which plugins run. Each guest gets one batch, and all of them read the same frozen tick.
import { failure } from "../body/action/doing.ts";
import { InputError } from "../ontology/input_error.ts";
import { checkValue } from "../ontology/check_value.ts";
import type { PluginCommand } from "../wire/commands.ts";
import { actReply, senseReply } from "../wire/replies.ts";
import { applyActionCommand } from "./action_commands.ts";
import { GuestFailure, type Peer } from "./peer.ts";
import type { State } from "./state.ts";
import { applyWorldCommand } from "./world_commands.ts";

export async function actPhase(state: State): Promise<void> {
  const { bodies, plugins, tick } = state;
  bodies.prepareToAct();
  const news = Map.groupBy(bodies.actions.takeNews(), ({ plugin }) => plugins.peerOf(plugin)!);
  const performing = new Set(bodies.actions.all().map(({ performer }) => plugins.peerOf(performer!.plugin)));
  const shared = {
    type: "act",
    tick,
    events: bodies.events.takeNew(),
    contextChanges: state.contextChanges.splice(0),
  } as const;

  const busy = plugins.peers().filter((peer) => plugins.hasSystems(peer) || performing.has(peer) || news.has(peer));
  const replies = await Promise.all(busy.map((peer) => {
    const request = { ...shared, changes: peer.takeChanges(), news: (news.get(peer) ?? []).map((item) => item.news) };
    return peer.tryAsk(request, actReply);
  }));

  const commands = replies.flatMap((reply, index) => {
    const peer = busy[index];
    if (reply instanceof GuestFailure) return dismiss(state, peer, reply), [];
    if (reply.every(({ plugin }) => plugins.peerOf(plugin) === peer)) return reply;
    return dismiss(state, peer, misconduct(peer, "it spoke for another plugin")), [];
  });
  // Within a plugin they come by agent and then in sequence, and the sort is stable.
  commands.sort((a, b) => a.plugin < b.plugin ? -1 : a.plugin > b.plugin ? 1 : 0);
  for (const { plugin, command } of commands) applyPluginCommand(state, plugin, command);
}

export async function sensePhase(state: State): Promise<void> {
  const { bodies, plugins, store, tick } = state;
  state.world.settle();
  bodies.prepareToSense();
  const probes = Map.groupBy(
    bodies.senses.takeProbes(),
    ({ probe }) => plugins.peerOf(plugins.sensorPlugin(probe.sense))!,
  );
  const wanted = Map.groupBy(bodies.computed.wanted(), ({ plugin }) => plugins.peerOf(plugin)!);

  const busy = plugins.peers().filter((peer) => probes.has(peer) || wanted.has(peer));
  const replies = await Promise.all(busy.map((peer) =>
    peer.tryAsk({
      type: "sense",
      tick,
      changes: peer.takeChanges(),
      probes: (probes.get(peer) ?? []).map(({ probe }) => probe),
      wanted: (wanted.get(peer) ?? []).map(({ entity, field }) => ({ id: entity.id, field })),
    }, senseReply)
  ));

  replies.forEach((reply, index) => {
    const peer = busy[index];
    if (reply instanceof GuestFailure) return dismiss(state, peer, reply);
    probes.get(peer)?.forEach(({ answer }, i) => answer(reply.clarities[i] ?? 0));
    for (const { plugin, message, stack } of reply.faults) {
      state.journal.fault(plugin, `${peer.placeOf(stack)}: ${message}`);
    }
    wanted.get(peer)?.forEach((request, i) => {
      const { entity: { id, concept }, field, plugin } = request;
      guard(state, plugin, peer.guest.name, () => {
        request.value = checkValue(
          store.ontology.get(concept).fields[field],
          reply.computed[i],
          `"${field}" of ${concept} "${id}"`,
        );
      });
    });
  });
  bodies.deliverPercepts();
}

/** Runs something that may be refused. A refusal becomes a fault, and false is returned. */
export function guard(state: State, source: string, place: string | (() => string), attempt: () => void): boolean {
  try {
    attempt();
    return true;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    state.journal.fault(source, `${typeof place === "string" ? place : place()}: ${error.problem}`);
    return false;
  }
}

export function misconduct({ guest: { name } }: Peer, what: string): GuestFailure {
  return new GuestFailure(name, `${name} was stopped: ${what}.`);
}

/** Names a guest that has failed, and fails whatever it was performing. The world goes on without it. */
export function dismiss(state: State, peer: Peer, cause: GuestFailure): void {
  if (!peer.failure) void peer.guest.close();
  peer.failure ??= cause;
  state.journal.fault(peer.failure.source, peer.failure.message);
  for (const doing of state.bodies.actions.all()) {
    if (state.plugins.peerOf(doing.performer!.plugin) !== peer) continue;
    state.bodies.actions.end(doing, failure("realisation", peer.failure.message));
  }
}

function applyPluginCommand(state: State, plugin: string, command: PluginCommand): void {
  const peer = state.plugins.peerOf(plugin)!;
  if (command.type !== "fault") state.journal.witness(command);
  if (command.type !== "for") {
    const author = { name: plugin, placeOf: (stack: string) => peer.placeOf(stack) };
    return void guard(state, plugin, peer.guest.name, () => applyWorldCommand(state, command, author));
  }
  const doing = state.bodies.actions.get(command.action);
  if (doing?.state !== "running") return;
  if (doing.performer!.plugin !== plugin) return dismiss(state, peer, misconduct(peer, "it acted for another plugin"));
  if (guard(state, plugin, peer.guest.name, () => applyActionCommand(state, doing, command.command))) return;
  state.bodies.actions.end(doing, failure("realisation", `error in "${plugin}"`));
}
