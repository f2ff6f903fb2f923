import type { JsonMap } from "../ontology/json.ts";
import { Body } from "../ontology/kernel/body.ts";
import type { Ontology } from "../ontology/ontology.ts";
import type { Layout } from "../wire/layout.ts";
import { type ScenarioManifest, type ThinkReply, thinkReply } from "../wire/replies.ts";
import type { AgentSummary, Fault, TraceRecord } from "../wire/report.ts";
import type { Store } from "../wire/store.ts";
import { COMMAND_DELAY_TICKS, secondsAt } from "../wire/time.ts";
import { applyMindCommand } from "./mind_commands.ts";
import { GuestFailure, type Peer } from "./peer.ts";
import { actPhase, dismiss, guard, sensePhase } from "./phases.ts";
import type { Run } from "./run.ts";
import type { State } from "./state.ts";
import { applyWorldCommand } from "./world_commands.ts";

/** These leave the world as it is, so they still count when they come from a mind or a run that has just ended. */
const RESULTS = ["report", "row", "fault"];

/** The tick: apply what the minds said two ticks ago, act, move, sense, and let the minds think again. */
export class Engine implements Run {
  /** The script's answers to the last ticks, oldest first. They are being worked out while the world moves on. */
  readonly #thoughts: Promise<ThinkReply | GuestFailure>[] = [];
  #endedByScript = false;
  #directorReturned = false;

  constructor(
    private readonly state: State,
    private readonly script: Peer,
    private readonly scenario: ScenarioManifest,
    readonly params: JsonMap,
  ) {
    this.#think("think");
  }

  get name(): string {
    return this.scenario.name;
  }

  get seed(): number {
    return this.state.seed;
  }

  get store(): Store {
    return this.state.store;
  }

  get ontology(): Ontology {
    return this.store.ontology;
  }

  get layout(): Layout {
    return this.state.world.settle();
  }

  get time(): number {
    return secondsAt(this.state.tick);
  }

  get over(): boolean {
    const { agents } = this.state;
    if (this.#endedByScript || this.script.failure) return true;
    return !this.scenario.openEnded && (agents.everBound ? agents.thinking === 0 : this.#directorReturned);
  }

  get metrics(): JsonMap {
    return this.state.journal.metrics;
  }

  get tables(): Record<string, readonly JsonMap[]> {
    return this.state.journal.tables;
  }

  get faults(): readonly Fault[] {
    return this.state.journal.faults;
  }

  get hash(): string {
    return this.state.journal.hash;
  }

  /** How many lines the senses have tested against the building: the main cost of perception. */
  get lineOfSightTests(): number {
    return this.state.bodies.senses.lineOfSightTests;
  }

  async step(): Promise<void> {
    const { state } = this;
    const due = this.#thoughts.length >= COMMAND_DELAY_TICKS ? await this.#thoughts.shift() : undefined;
    state.journal.tick++;
    if (due) this.#apply(due, () => true);
    await actPhase(state);
    state.bodies.locomotion.step();
    await sensePhase(state);
    if (this.script.failure) state.agents.failAll();
    this.#think("think");
  }

  /** Gives the script its last word, and collects the results still on their way. Step no further after this. */
  async finish(): Promise<void> {
    this.#think("finish");
    for (const thought of this.#thoughts.splice(0)) this.#apply(await thought, (type) => RESULTS.includes(type));
    this.state.journal.closeTick();
  }

  onTrace(listener: (record: TraceRecord) => void): () => void {
    return this.state.journal.onTrace(listener);
  }

  inspect(agent: string): AgentSummary | null {
    const body = this.store.find(Body, agent);
    return body ? this.state.agents.summarise(body) : null;
  }

  async close(): Promise<void> {
    await Promise.all([...new Set([this.script, ...this.state.plugins.peers()])].map(({ guest }) => guest.close()));
  }

  #think(type: "think" | "finish"): void {
    const { state, script } = this;
    const notices = state.agents.takeMail();
    const ended = state.endedActions.splice(0);
    state.journal.witness(notices);
    state.journal.closeTick();
    const request = {
      type,
      tick: state.tick,
      changes: script.takeChanges(),
      notices,
      ended: this.scenario.hasDirector ? ended : [],
    };
    this.#thoughts.push(script.tryAsk(request, thinkReply));
  }

  /** The director goes first, then the minds in the order of their ids. */
  #apply(thought: ThinkReply | GuestFailure, wanted: (type: string) => boolean): void {
    const { state, script } = this;
    if (thought instanceof GuestFailure) return dismiss(state, script, thought);
    const placeOf = (stack: string): string => script.placeOf(stack);
    const counts = ({ command }: { command: { type: string } }): boolean => wanted(command.type);

    for (const { command, site } of thought.director.filter(counts)) {
      if (command.type !== "fault") state.journal.witness(command);
      if (command.type === "end") this.#endedByScript = true;
      else if (command.type === "returned") this.#directorReturned = true;
      else {guard(state, "director", () =>
          placeOf(site), () =>
          applyWorldCommand(state, command, { name: "director", placeOf }));}
    }

    const inOrder = thought.minds.filter(counts).sort((a, b) => a.agent < b.agent ? -1 : a.agent > b.agent ? 1 : 0);
    for (const { agent, command, site } of inOrder) {
      if (command.type !== "fault") state.journal.witness([agent, command]);
      const [body, author] = [state.agents.activeBody(agent), { name: agent, agent, placeOf }];
      guard(state, agent, () => placeOf(site ?? ""), () => {
        if (command.type === "report" || command.type === "row" || command.type === "fault") {
          applyWorldCommand(state, command, author);
        } else if (body) applyMindCommand(state, body, command, author);
      });
    }
  }
}
