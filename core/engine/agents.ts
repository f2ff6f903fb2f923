import type { Bodies } from "../body/bodies.ts";
import type { BodyEntity, Simulation } from "../body/simulation.ts";
import { Body } from "../ontology/kernel/body.ts";
import type { Notice } from "../wire/notices.ts";
import type { AgentSummary } from "../wire/report.ts";
import { TICKS_PER_SECOND } from "../wire/time.ts";

const MAX_GOALS_SHOWN = 64;

interface Agent {
  binding: number;
  status: AgentSummary["status"];
  goals: Map<number, string>;
}

type Letter = readonly [agent: string, notice: Notice];

/** The agent table: which bodies have a mind, and the notices on their way to those minds. */
export class Agents {
  readonly #agents = new Map<string, Agent>();
  #bindings = 0;
  #thinking = 0;
  /** By the tick in which they arrive. */
  readonly #mail = new Map<number, { binding: number; letter: Letter }[]>();

  constructor(private readonly simulation: Simulation, private readonly bodies: () => Bodies) {}

  get everBound(): boolean {
    return this.#bindings > 0;
  }

  get thinking(): number {
    return this.#thinking;
  }

  /** Starts the mind that the body's `mind` field names, in place of any that it had. */
  bind(body: BodyEntity): void {
    this.release(body, "mind released");
    if (body.mind === null) return;
    const binding = ++this.#bindings;
    this.#agents.set(body.id, { binding, status: "thinking", goals: new Map() });
    this.#thinking++;
    this.bodies().subscriptions.addInstincts(body);
    this.tell(body.id, { type: "bound", binding, mind: body.mind, args: body.args });
    this.simulation.trace("mind", { agent: body.id, mind: body.mind, state: "bound" });
  }

  /** Leaves a body idle: its actions are aborted and it senses nothing. */
  release(body: BodyEntity, reason: string): void {
    this.#stop(body, "unbound", reason);
    if (this.#agents.delete(body.id)) this.#post(0, 0, [body.id, { type: "released" }]);
  }

  returned(body: BodyEntity, binding: number, failed: boolean): void {
    if (this.#agents.get(body.id)?.binding === binding) this.#stop(body, failed ? "failed" : "returned", "aborted");
  }

  /** The script that held every mind is gone. */
  failAll(): void {
    for (const [id, { binding }] of this.#agents) this.returned(this.simulation.store.find(Body, id)!, binding, true);
  }

  /** The body of a mind that is still running. Commands from any other are stale. */
  activeBody(id: string): BodyEntity | undefined {
    return this.#agents.get(id)?.status === "thinking" ? this.simulation.store.find(Body, id) : undefined;
  }

  noteGoal(agent: string, goal: number, name: string, state: string): void {
    const { goals } = this.#agents.get(agent)!;
    if (state !== "adopted") goals.delete(goal);
    else if (goals.size < MAX_GOALS_SHOWN) goals.set(goal, name);
    this.simulation.trace("goal", { agent, goal: name, state });
  }

  summarise(body: BodyEntity): AgentSummary {
    const { actions, subscriptions, locomotion } = this.bodies();
    const agent = this.#agents.get(body.id);
    return {
      mind: body.mind,
      status: agent?.status ?? "unbound",
      goals: [...agent?.goals.values() ?? []],
      actions: actions.of(body).map(({ concept, args, state, depth }) => ({
        concept: concept.name,
        args,
        state,
        depth,
      })),
      attending: [...new Set([...subscriptions.of(body)].map(({ concept }) => concept.name))],
      route: locomotion.routeOf(body),
    };
  }

  /** Percepts take the body's reaction time to arrive. News of its own actions does not. */
  tell(id: string, notice: Notice): void {
    const body = this.activeBody(id);
    if (!body) return;
    const delay = "subscription" in notice ? Math.round(body.reactionTime * TICKS_PER_SECOND) : 0;
    this.#post(delay, this.#agents.get(id)!.binding, [id, notice]);
  }

  takeMail(): Letter[] {
    const due = this.#mail.get(this.simulation.tick) ?? [];
    this.#mail.delete(this.simulation.tick);
    const current = due.filter(({ binding, letter: [id] }) =>
      binding === 0 || binding === this.#agents.get(id)?.binding
    );
    return current.map(({ letter }) => letter);
  }

  #post(delay: number, binding: number, letter: Letter): void {
    const tick = this.simulation.tick + delay;
    if (!this.#mail.has(tick)) this.#mail.set(tick, []);
    this.#mail.get(tick)!.push({ binding, letter });
  }

  #stop(body: BodyEntity, status: Agent["status"], reason: string): void {
    const agent = this.#agents.get(body.id);
    if (agent?.status !== "thinking") return;
    agent.status = status;
    agent.goals.clear();
    this.#thinking--;
    this.bodies().actions.abortAll(body, reason);
    this.bodies().subscriptions.dropAll(body);
    this.simulation.trace("mind", { agent: body.id, mind: body.mind, state: status });
  }
}
