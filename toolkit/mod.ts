/** The decision toolkit. This is `incarna/minds`. */

// Behaviours
export {
  type Agent,
  type Behaviour,
  type Condition,
  failure,
  type Live,
  named,
  type Result,
  type Running,
  start,
  type Technique,
} from "./behaviour.ts";
export { act, check, pause, waitFor } from "./leaves.ts";

// Techniques
export { achieve, type Plan } from "./achieve.ts";
export { Agenda } from "./agenda.ts";
export { htn } from "./htn.ts";
export { type Compound, type Operator, planTask, type Task } from "./htn_planner.ts";
export { type Layer, layers } from "./layers.ts";
export { prepared, walkUpAnd } from "./prepared.ts";
export { using } from "./resources.ts";
export { type State, stateMachine } from "./state_machine.ts";
export { fallback, guard, invert, optional, parallel, race, repeat, retry, sequence, timeLimit } from "./tree.ts";
export { type Option, utility } from "./utility.ts";

// Beliefs
export { type MindModel, mindOf } from "./beliefs/other_minds.ts";
export { ageOf, forgetAfter, recall } from "./beliefs/recall.ts";
export { derive, type Facts, infer } from "./beliefs/rules.ts";
export { bands, bearing, prototypes } from "./beliefs/symbols.ts";
export { shareBeliefs } from "./beliefs/team_view.ts";
export { believeWhatIsSaid, statement, tell } from "./beliefs/testimony.ts";
export { watch } from "./beliefs/watch.ts";

// Dialogue
export { type Dialogue, type Line, type Listening, listenPolitely } from "./dialogue/dialogue.ts";
export { type Conduct, hostDialogue, type Invitation, joinDialogue } from "./dialogue/opening.ts";
