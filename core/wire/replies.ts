// What workers answer. None of it is trusted until it has passed these schemas.
import { z } from "zod";
import { KINDS } from "../ontology/concept.ts";
import { directorCommand, json, map, mindCommand, name, pluginCommand, text } from "./commands.ts";
import { machineCommand } from "./machine.ts";
import { MAX_SHARDS } from "./requests.ts";
import { isSteering } from "./steering.ts";

/** In one reply. Workers stop a flood sooner, where they can still name its line. */
const MAX_COMMANDS = 500_000;

/** A number, or the name of the field of the observer that holds one. */
const parameter = z.union([z.number().min(0), name]);

const sensorSpec = z.object({
  sense: name,
  range: parameter.nullable(),
  fieldOfView: parameter.nullable(),
  obstacles: z.enum(["block", "measure", "ignore"]),
  maskedBy: name.nullable(),
  reveals: z.array(name).readonly(),
});

const pluginManifest = z.object({
  name,
  performs: z.array(name),
  media: z.array(name),
  sensors: z.array(sensorSpec),
  computes: z.array(z.object({ concept: name, field: name })),
  hasSystems: z.boolean(),
});

const scenarioManifest = z.object({
  name,
  params: map,
  context: map,
  minds: z.array(name),
  hasDirector: z.boolean(),
  openEnded: z.boolean(),
  shards: z.int().min(1).max(MAX_SHARDS),
});

/** The script threw while it loaded or set up. `input` marks a mistake that Incarna itself pointed out. */
export const thrownReply = z.object({ thrown: z.object({ message: text, stack: text, input: z.boolean() }) });

const declarations = z.array(
  z.object({ kind: z.enum(KINDS), name, parents: z.array(name).readonly(), options: map, stack: text }),
).readonly();

export const describeReply = z.object({
  declarations,
  plugins: z.array(z.object({ name, options: map })),
  tests: z.array(z.object({ name, seconds: z.number().min(0), seed: z.int().min(0), set: map })),
});

export const loadReply = z.object({
  declarations,
  /** The options that a script has set, by plugin. */
  configured: z.record(name, map),
  plugins: z.array(pluginManifest),
  scenario: scenarioManifest.nullable(),
});

export const thinkReply = z.object({
  /** `site` is the stack of the call, for naming its line if the engine refuses it. */
  director: z.array(z.object({ command: directorCommand, site: text })).max(MAX_COMMANDS),
  minds: z.array(z.object({ agent: name, command: mindCommand, site: text.optional() })).max(MAX_COMMANDS),
});

const actCommand = z.discriminatedUnion("type", [pluginCommand, machineCommand]);

export const actReply = z.object({
  commands: z.array(z.object({ plugin: name, command: actCommand, site: text.optional() })).max(MAX_COMMANDS),
  steering: z.custom<Float64Array>((value) => value instanceof Float64Array && isSteering(value)),
});

export const senseReply = z.object({
  /** For each of the request's sensors, how clearly each probe is sensed, up to 1, and the reasons that some stand for. */
  clarities: z.record(z.string(), z.instanceof(Float64Array)),
  reasons: z.array(z.array(text)),
  computed: z.array(json),
  faults: z.array(z.object({ plugin: name, message: text, stack: text })),
});

export type SensorSpec = z.infer<typeof sensorSpec>;
export type PluginManifest = z.infer<typeof pluginManifest>;
export type ScenarioManifest = z.infer<typeof scenarioManifest>;
export type ThrownReply = z.infer<typeof thrownReply>;
export type DescribeReply = z.infer<typeof describeReply>;
export type LoadReply = z.infer<typeof loadReply>;
export type ThinkReply = z.infer<typeof thinkReply>;
export type ActCommand = z.infer<typeof actCommand>;
export type ActReply = z.infer<typeof actReply>;
export type SenseReply = z.infer<typeof senseReply>;
