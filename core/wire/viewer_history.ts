// What the server remembers of a run for those who inspect it.
import type { JsonMap } from "../basics/json.ts";
import type { Cause } from "./commands.ts";
import type { Delivery, Outcome } from "./notices.ts";

export interface GoalRecord {
  name: string;
  since: number;
  /** What led to its adoption, newest first. */
  causes: readonly Cause[];
}

/** One action or act, with the reasons for it. Those of a part are the reasons for the whole. */
export interface ActionRecord {
  id: number;
  concept: string;
  args: JsonMap;
  scheduled: number;
  started: number | null;
  ended: number | null;
  outcome: Outcome & Partial<Delivery> | null;
  /** The concept of the action that it is a part of. */
  partOf: string | null;
  /** Nobody chose it: the body did it by itself. */
  reflex: boolean;
  /** Who ordered it, if the body had been taken over. */
  driver: string | null;
  /** The goal that chose it, then the goal which that serves, and so on. */
  goals: readonly GoalRecord[];
  causes: readonly Cause[];
}

export interface TimelineSpan {
  id: number;
  concept: string;
  from: number;
  /** Null while it goes on. */
  until: number | null;
  /** Why it failed. */
  reason: string | null;
  /** For an act: each addressee, and whether they understood it, which is null until it has ended. */
  to?: readonly (readonly [id: string, understood: boolean | null])[];
}

export interface Timeline {
  lanes: readonly { agent: string; spans: readonly TimelineSpan[] }[];
  /** How many agents have acted, with a lane or without. */
  agentCount: number;
}

/** A metric over time. True is 1 and false is 0. */
export interface Series {
  name: string;
  points: readonly (readonly [time: number, value: number])[];
}
