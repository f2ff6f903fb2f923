/** The authoring API, safe to load in a worker. This is `incarna`. */

// Scenarios
export { monitor } from "./core/sdk/organisation/monitor.ts";
export { defineOrganisation, type Organisation } from "./core/sdk/organisation/organisation.ts";
export type { Happening, Norm, Scene } from "./core/sdk/organisation/model.ts";
export type { Debrief } from "./core/wire/debrief.ts";
export type { LevelSettings } from "./core/ontology/kernel/level.ts";
export { defineScenario } from "./core/sdk/scenario.ts";
export type { Random } from "./core/basics/random.ts";
export type { Stage } from "./core/sdk/stage.ts";

// Minds
export type { DoOptions } from "./core/mind/deeds.ts";
export type { Heard, Noticed } from "./core/mind/attention.ts";
export type { Belief } from "./core/mind/beliefs.ts";
export type { BeliefFields } from "./core/ontology/check_entity.ts";
export type { Conversation } from "./core/mind/conversation.ts";
export type { Deed, Feedback } from "./core/mind/deeds.ts";
export type { Goal, GoalResult } from "./core/mind/goal.ts";
export type { Me } from "./core/mind/me.ts";
export { Cancelled } from "./core/mind/scope.ts";
export type { Percept, Subscription } from "./core/mind/subscription.ts";
export type { Outcome } from "./core/wire/notices.ts";
export type { Route } from "./core/wire/route.ts";

// Plugins
export type { ActionPart, Execution, Steps, Urges } from "./core/sdk/execution.ts";
export type { Passage, PlannedRoute, Whereabouts } from "./core/wire/whereabouts.ts";
export { carry, compute, definePlugin, perform, type Plugin, type Sensor, type Stimulus } from "./core/sdk/plugin.ts";
export type { MachineCall } from "./core/sdk/machine_call.ts";
export { pluginOptions } from "./core/sdk/plugin_options.ts";
export type { Said, World } from "./core/sdk/plugin_world.ts";

// Declaring concepts
export {
  type Concept,
  type Entity,
  type EntityConcept,
  type InputsOf,
  isA,
  type ValuesOf,
} from "./core/ontology/concept.ts";
export { defineAct, defineAction, defineEntity, defineEvent, defineProtocol } from "./core/ontology/define.ts";
export { field, type Ref } from "./core/ontology/field.ts";
export type { Json, JsonMap } from "./core/basics/json.ts";
export type { PartInput } from "./core/ontology/look.ts";

// Refusing bad input, for libraries built on this one
export { checkOptions } from "./core/ontology/check_values.ts";
export { InputError } from "./core/basics/input_error.ts";
export { suggest } from "./core/basics/suggest.ts";

// Space
export { area, contains, extent, gap } from "./core/ontology/kernel/extent.ts";
export {
  advance,
  angleBetween,
  direction,
  distance,
  type Position,
  type Vec2,
  type Vec3,
} from "./core/basics/space.ts";
