import type { JsonMap } from "../../basics/json.ts";
import { matches } from "../../ontology/where.ts";
import type { Barrier } from "../../wire/probes.ts";
import type { Simulation } from "../simulation.ts";
import type { ComputedFields } from "./computed_fields.ts";
import { Cone } from "./cone.ts";
import type { FieldPlan } from "./field_plan.ts";
import type { Sense } from "./sense.ts";
import type { Senses } from "./senses.ts";
import type { Target, Targets } from "./targets.ts";
import type { Watch, Watcher } from "./watch.ts";

const NOT_SENSED = -1;
const NO_BARRIERS: readonly Barrier[] = [];

/**
 * Finds the entities that one sense of one body may perceive, and asks its sensor about them. Concept, source, range,
 * field of view and conditions all filter before any line of sight is tested, and the body's watches share each test.
 */
export class Scanner {
  readonly #cone = new Cone();
  readonly #candidates: Target[] = [];
  readonly #eyes: [number, number, number] = [0.5, 0.5, 0.5];
  readonly #aim: [number, number, number] = [0.5, 0.5, 0.5];
  #attempt = 0;
  #watcher!: Watcher;
  #sense!: Sense;

  constructor(
    private readonly simulation: Simulation,
    private readonly senses: Senses,
    private readonly targets: Targets,
    private readonly computed: ComputedFields,
  ) {}

  begin(watcher: Watcher, sense: Sense): void {
    const cone = this.#cone.aim(watcher.body, sense.spec);
    this.#eyes[0] = cone.x;
    this.#eyes[1] = cone.y + watcher.self.aimHeight;
    this.#eyes[2] = cone.z;
    this.#watcher = watcher;
    this.#sense = sense;
    this.#attempt++;
  }

  /** Returns the numbers of the probes. */
  scan(watch: Watch): number[] {
    const { plans, where } = watch, probes: number[] = [];
    for (let index = 0, count = this.#findCandidates(watch); index < count; index++) {
      const target = this.#candidates[index], plan = plans.unsensed(target.concept)?.plan;
      if (!plan || plan.bySense[this.#sense.index].length === 0 || target === this.#watcher.self) continue;
      if (where && !passes(target, where, plan)) continue;
      if (target.triedIn !== this.#attempt) {
        target.triedIn = this.#attempt;
        target.probe = this.#try(target);
      }
      if (target.probe === NOT_SENSED) continue;
      probes.push(target.probe);
      if (plan.computed.length > 0) this.computed.want(target, plan.computed);
    }
    return probes;
  }

  #findCandidates({ grid, source }: Watch): number {
    const { store, tick } = this.simulation, cone = this.#cone;
    if (source === undefined) return grid.search(cone, tick, this.#candidates);
    const entity = store.get(source);
    if (!entity) return 0;
    const { isWide } = this.#candidates[0] = this.targets.of(entity), [x, y, z] = entity.at;
    return cone.mayHold(x - cone.x, y - cone.y, z - cone.z, isWide) ? 1 : 0;
  }

  #try(target: Target): number {
    const { store: { poses }, world: { sightlines } } = this.simulation, { senses } = this;
    const cone = this.#cone, sense = this.#sense, aim = this.#aim, { body, self } = this.#watcher;
    const { slot, entity } = target, { obstacles } = sense.spec;
    const y = poses.y(slot);
    aim[0] = poses.x(slot);
    aim[1] = y + target.aimHeight;
    aim[2] = poses.z(slot);
    const dx = aim[0] - cone.x, dy = y - cone.y, dz = aim[2] - cone.z;
    // The grid leaves the field of view of something wide untested. For the rest, the angle can wait.
    if (
      target.isWide &&
      !cone.shows(cone.angleTo(dx, dz), Math.sqrt(dx * dx + dy * dy + dz * dz), entity.radius as number)
    ) {
      return NOT_SENSED;
    }
    if (obstacles !== "ignore") senses.lineOfSightTests++;
    if (obstacles === "block" && !sightlines.isClear(this.#eyes, aim, target.obstacle)) return NOT_SENSED;
    const metres = Math.sqrt(dx * dx + dy * dy + dz * dz), angle = cone.angleTo(dx, dz);
    if (metres > cone.range || !(target.isWide || cone.shows(angle, metres, 0))) return NOT_SENSED;

    const probe = sense.probes.add(self.slot, slot, metres, angle, senses.acuity(body, sense, entity));
    const barriers = obstacles === "measure" ? sightlines.barriers(this.#eyes, aim, target.obstacle) : NO_BARRIERS;
    const noise = senses.noiseAt(body, sense);
    if (barriers.length > 0 || noise.length > 0) sense.probes.describe(probe, { barriers, noise });
    return probe;
  }
}

/** Conditions on stored fields are checked before sensing. Those on computed ones have to wait for their values. */
function passes({ entity }: Target, where: JsonMap, { computed }: FieldPlan): boolean {
  if (computed.length === 0) return matches(entity, where);
  return matches(entity, Object.fromEntries(Object.entries(where).filter(([name]) => !computed.includes(name))));
}
