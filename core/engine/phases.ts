// The first phase in which plugins run. Each guest gets one batch, and all of them read the same frozen tick.
import { failure } from "../body/action/doing.ts";
import { compareText } from "../basics/compare_text.ts";
import { Body } from "../ontology/kernel/body.ts";
import { InputError } from "../basics/input_error.ts";
import { type ActReply, actReply, type SenseReply } from "../wire/replies.ts";
import type { ActRequest } from "../wire/requests.ts";
import { unpackSteering } from "../wire/steering.ts";
import { applyActionCommand } from "./action_commands.ts";
import { redactAct } from "./confinement/redact.ts";
import { restartPlugins } from "./confinement/restart.ts";
import { dismiss, misconduct } from "./dismiss.ts";
import { GuestFailure, type Peer } from "./peer.ts";
import type { State } from "./state.ts";
import { applyWorldCommand } from "./world_commands.ts";

export async function actPhase(state: State): Promise<void> {
  const { bodies, plugins, tick } = state;
  await restartPlugins(state);
  bodies.prepareToAct();
  const news = Map.groupBy(bodies.actions.takeNews(), ({ plugin }) => plugins.peerOf(plugin)!);
  const performing = new Set(bodies.actions.busyPlugins().map((plugin) => plugins.peerOf(plugin)));
  const shared = {
    type: "act",
    tick,
    events: bodies.events.takeNew(),
    acts: plugins.endedActs.splice(0),
    contextChanges: state.contextChanges.splice(0),
    answers: [],
  } as const;

  const busy = plugins.peers().filter((peer) =>
    plugins.hasSystems(peer) || performing.has(peer) || news.has(peer) || peer.supervisor?.hasAnswers(tick) ||
    peer.isFarBehind
  );
  const requests = busy.map((peer): ActRequest => {
    const request = { ...shared, changes: peer.takeChanges(), news: (news.get(peer) ?? []).map((item) => item.news) };
    return peer.supervisor ? redactAct(request, peer.supervisor.rights, state.store) : request;
  });
  for (const [index, peer] of busy.entries()) {
    if (peer.supervisor?.hasAnswers(tick)) requests[index].answers = await collectAnswers(state, peer);
  }
  const replies = await Promise.all(busy.map((peer, index) => peer.tryAsk(requests[index], actReply)));

  const commands = replies.flatMap((reply, index) => {
    const cause = reply instanceof GuestFailure ? reply : misconductIn(state, busy[index], reply);
    return cause ? (dismiss(state, busy[index], cause), []) : (reply as ActReply).commands;
  });
  busy.forEach((peer, index) => peer.failure || applySteering(state, peer, (replies[index] as ActReply).steering));
  // Within a plugin they come by agent and then in sequence, and the sort is stable.
  commands.sort((a, b) => compareText(a.plugin, b.plugin));
  // A body goes last, unless it is being replaced, since the other commands were given while it was still there.
  const added = new Set(commands.flatMap(({ command }) => command.type === "add" ? [command.id] : []));
  const { first = [], last = [] } = Object.groupBy(commands, ({ command }) => {
    const removesBody = command.type === "remove" && !added.has(command.id) && state.store.find(Body, command.id);
    return removesBody ? "last" : "first";
  });
  for (const given of [...first, ...last]) applyPluginCommand(state, given);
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

/** What the machine answered cannot be worked out again, so it is part of the hash. */
async function collectAnswers(state: State, peer: Peer): Promise<ActRequest["answers"]> {
  const answers = await peer.supervisor!.takeAnswers(state.tick);
  state.journal.witness(answers);
  for (const [serial, { ok, status, reason }] of answers) {
    state.trace("answer", { plugin: peer.guest.name, serial, ok, status, reason });
  }
  return answers;
}

/** Why none of a reply counts. An installed plugin that has thrown may have been left in any state, so it starts over. */
function misconductIn(state: State, peer: Peer, reply: ActReply): GuestFailure | undefined {
  if (reply.commands.some(({ plugin }) => state.plugins.peerOf(plugin) !== peer)) {
    return misconduct(peer, "it spoke for another plugin");
  }
  if (!peer.supervisor) return undefined;
  for (const { command } of reply.commands) if (command.type === "fault") return thrownBy(peer, command);
  const flood = peer.supervisor.flood(reply);
  return flood === undefined ? undefined : misconduct(peer, flood);
}

export function thrownBy(peer: Peer, { message, stack }: Omit<SenseReply["faults"][number], "plugin">): GuestFailure {
  return misconduct(peer, `${peer.placeOf(stack)}: ${message}`);
}

/** A body that this action is steering already needs only its new velocity. Anything else takes the usual checks. */
function applySteering(state: State, peer: Peer, steering: Float64Array): void {
  const { actions, locomotion } = state.bodies;
  const own = new Set(actions.busyPlugins().filter((plugin) => state.plugins.peerOf(plugin) === peer));
  state.journal.witness(steering);
  unpackSteering(steering, (action, x, z) => {
    const doing = actions.get(action);
    if (doing?.state !== "running" || peer.failure) return;
    const { plugin } = doing.performer!;
    if (!own.has(plugin)) dismiss(state, peer, misconduct(peer, "it acted for another plugin"));
    else if (!locomotion.steerOn(doing, x, z)) {
      const command = { type: "steer", velocity: [x, z] } as const;
      applyPluginCommand(state, { plugin, command: { type: "for", action, command } });
    }
  });
}

function applyPluginCommand(state: State, { plugin, command, site }: ActReply["commands"][number]): void {
  const peer = state.plugins.peerOf(plugin)!;
  const { supervisor } = peer;
  const stop = (what: string): void => dismiss(state, peer, misconduct(peer, what));
  const place = (): string => site === undefined ? peer.guest.name : peer.placeOf(site);
  const overreached = (lack: string): void =>
    stop(
      `${
        site === undefined ? "" : `${place()}: `
      }it tried to ${lack}, which "permissions" in plugin.json does not allow`,
    );
  if (peer.failure) return;
  if (command.type !== "fault") state.journal.witness(command);
  if (command.type === "request") {
    return supervisor ? supervisor.request(command, state.tick) : stop("only an installed plugin can call the machine");
  }

  if (command.type !== "for") {
    const lack = supervisor?.overreach.inWorld(command);
    if (lack) return overreached(lack);
    // An installed plugin's results go under its name, where they cannot overwrite the scenario's.
    if (supervisor && command.type === "report") command.key = `${plugin}.${command.key}`;
    if (supervisor && command.type === "row") command.table = `${plugin}.${command.table}`;
    const author = { name: plugin, placeOf: (stack: string) => peer.placeOf(stack) };
    return void guard(state, plugin, place, () => applyWorldCommand(state, command, author));
  }

  const doing = state.bodies.actions.get(command.action);
  if (doing?.state !== "running") return;
  if (doing.performer!.plugin !== plugin) return stop("it acted for another plugin");
  const lack = supervisor?.overreach.inAction(command.command, doing.actor.id);
  if (lack) return overreached(lack);
  if (guard(state, plugin, place, () => applyActionCommand(state, doing, command.command))) return;
  state.bodies.actions.end(doing, failure("realisation", `error in "${plugin}"`));
}
