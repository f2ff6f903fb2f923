import type { Entity } from "../ontology/concept.ts";
import type { Json } from "../basics/json.ts";
import type { Body } from "../ontology/kernel/body.ts";
import type { Notice } from "../wire/notices.ts";
import type { PerceptBatch } from "../wire/percept_batch.ts";
import type { Store } from "../wire/store.ts";
import type { PhysicalWorld } from "../world/physical_world.ts";

export type BodyEntity = Entity<typeof Body>;

/** What the services of a body need from the engine that runs them. */
export interface Simulation {
  readonly world: PhysicalWorld;
  readonly store: Store;
  readonly seed: number;
  readonly tick: number;
  /** Sends a notice to the mind of this body, if it has one. */
  tell(agent: string, notice: Notice): void;
  /** Sends a tick's percepts of entities to their minds. */
  perceived(batch: PerceptBatch): void;
  trace(kind: string, details: Record<string, Json | undefined>): void;
}
