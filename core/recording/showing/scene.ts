import { InputError } from "../../basics/input_error.ts";
import type { Json } from "../../basics/json.ts";
import type { AgentSummary, Fault, TraceRecord } from "../../wire/report.ts";
import { type Frame, isNumbers, type Keyframe, STEPS_PER_UNIT, toSteps } from "../file/shapes.ts";
import { summaryAfter } from "./summary_after.ts";

export type SceneEntity = { id: string; concept: string } & Record<string, Json>;

/** The world at a keyframe, and then as each frame leaves it. */
export class Scene {
  readonly entities = new Map<string, SceneEntity>();
  /** The ids of the entities that have been added, changed or removed since this was last emptied. */
  readonly touched = new Set<string>();
  readonly agents: Map<string, AgentSummary>;
  readonly metrics: Map<string, Json>;
  readonly faults: Fault[];
  /** Each agent's records since the keyframe. */
  readonly stories = new Map<string, TraceRecord[]>();
  readonly #numbered: SceneEntity[] = [];

  constructor({ entities, agents, metrics, faults }: Keyframe) {
    for (const entity of entities) this.#add(entity);
    this.agents = new Map(agents as unknown as [string, AgentSummary][]);
    this.metrics = new Map(Object.entries(metrics));
    this.faults = [...faults];
  }

  apply({ removed = [], added = [], set = [], moved = {}, trace = [], agents = [] }: Frame): void {
    for (const number of removed) {
      const { id } = this.#touch(number);
      this.entities.delete(id);
      this.agents.delete(id);
    }
    for (const entity of added) this.#add(entity);
    for (const [number, values] of set) {
      const entity = this.#touch(number);
      Object.assign(entity, values, { id: entity.id, concept: entity.concept });
    }
    for (const [name, steps] of Object.entries(moved)) this.#move(name, steps);
    for (const record of trace) this.#note(record);
    for (const [id, summary] of agents) this.agents.set(id, summary as unknown as AgentSummary);
  }

  #add(entity: SceneEntity): void {
    const copy = { ...entity };
    this.#numbered.push(copy);
    this.entities.set(copy.id, copy);
    this.touched.add(copy.id);
  }

  #touch(number: number): SceneEntity {
    const entity = this.#numbered[number];
    if (!entity) throw new InputError("a frame names an entity that is not there");
    this.touched.add(entity.id);
    return entity;
  }

  #move(name: string, steps: readonly number[]): void {
    for (let next = 0, number = 0; next < steps.length;) {
      const entity = this.#touch(number += steps[next++]);
      const before = entity[name];
      if (!isNumbers(before) || next + before.length > steps.length) throw new InputError("a frame's steps do not fit");
      entity[name] = before.map((part) => (toSteps(part) + steps[next++]) / STEPS_PER_UNIT);
    }
  }

  #note(record: TraceRecord): void {
    const { kind, agent, key, value = null, source, message } = record;
    if (kind === "metric") this.metrics.set(agent === undefined ? `${key}` : `${agent}.${key}`, value);
    if (kind === "fault") this.faults.push({ source: String(source), message: String(message) });
    if (agent === undefined) return;
    if (!this.stories.has(agent)) this.stories.set(agent, []);
    this.stories.get(agent)!.push(record);
    this.agents.set(agent, summaryAfter(this.agents.get(agent), record));
  }
}
