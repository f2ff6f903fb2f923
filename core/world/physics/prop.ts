import * as cannon from "cannon-es";
import type { Vec3 } from "../../ontology/space.ts";
import type { Box } from "../../wire/layout.ts";
import type { Rotation } from "../services.ts";
import type { Bounds } from "./bounds_index.ts";
import { CONTACT_MARGIN } from "./contact_patch.ts";
import { boundsOf, type TiltedBox } from "./hull.ts";

/** In metres and radians per second. They bound how far round a prop one step must look. */
const MAX_SPEED = 20;
const MAX_SPIN = 15;
/** The solver divides by both. In kilograms and metres. */
const MIN_MASS = 0.001;
const MIN_HALF_SIZE = 0.001;
/** A prop none of whose corners has moved this many metres is still. */
const STILL_DISTANCE = 0.001;
/** How long a prop must be still before it sleeps: briefly if it woke for nothing, longer if it may yet topple. */
const SECONDS_TO_SLEEP = { unmoved: 0.09, moved: 0.39 };

/** A loose box: its rigid body, and the pose that the rest of the world last heard of. */
export class Prop {
  readonly body: cannon.Body;
  /** Where it was at the end of the last step. */
  bounds: Bounds;
  readonly #half: Vec3;
  readonly #knownPosition: cannon.Vec3;
  readonly #knownRotation: cannon.Quaternion;
  #secondsToSleep = SECONDS_TO_SLEEP.unmoved;

  constructor(readonly id: string, { at, size, facing }: Box, mass: number) {
    const half = (extent: number): number => Math.max(MIN_HALF_SIZE, extent / 2);
    this.#half = [half(size[0]), half(size[1]), half(size[2])];
    this.body = new cannon.Body({
      mass: Math.max(MIN_MASS, mass),
      // With the margin, the broadphase also pairs props that all but touch.
      shape: new cannon.Box(new cannon.Vec3(...this.#half.map((extent) => extent + CONTACT_MARGIN))),
      linearDamping: 0.05,
      angularDamping: 0.3,
    });
    // Turned only now, because cannon-es takes the inertia from the world-aligned bounds at construction.
    this.body.position.set(at[0], at[1] + this.#half[1], at[2]);
    this.body.quaternion.setFromAxisAngle(cannon.Vec3.UNIT_Y, Math.atan2(-facing[1], facing[0]));
    this.body.updateInertiaWorld(true);
    this.body.aabbNeedsUpdate = true;
    this.#knownPosition = this.body.position.clone();
    this.#knownRotation = this.body.quaternion.clone();
    this.bounds = boundsOf(this.box());
  }

  box(position: cannon.Vec3 = this.body.position, { x, y, z, w }: cannon.Quaternion = this.body.quaternion): TiltedBox {
    return {
      centre: [position.x, position.y, position.z],
      axes: [
        [1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)],
        [2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)],
        [2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)],
      ],
      half: this.#half,
    };
  }

  get at(): Vec3 {
    const { x, y, z } = this.body.position;
    return [x, y - this.#half[1], z];
  }

  get rotation(): Rotation {
    return this.body.quaternion.toArray();
  }

  /** The most that any corner moves in a second at its present speed and spin. */
  get cornerSpeed(): number {
    return this.body.velocity.length() + this.body.angularVelocity.length() * this.body.boundingRadius;
  }

  limitSpeed(): void {
    shorten(this.body.velocity, MAX_SPEED);
    shorten(this.body.angularVelocity, MAX_SPIN);
  }

  wake(): void {
    this.body.wakeUp();
    this.#secondsToSleep = Math.max(this.#secondsToSleep, SECONDS_TO_SLEEP.unmoved);
  }

  /** Ends a step. Sleep goes by pose, since a prop that is pinned may have a velocity and yet go nowhere. */
  settle(seconds: number): "moved" | "still" | "asleep" {
    const { position, quaternion, boundingRadius } = this.body;
    const known = this.#knownRotation;
    const cosine = quaternion.x * known.x + quaternion.y * known.y + quaternion.z * known.z + quaternion.w * known.w;
    const turn = 2 * Math.sqrt(Math.max(0, 1 - cosine * cosine));
    if (position.distanceTo(this.#knownPosition) + turn * boundingRadius > STILL_DISTANCE) {
      this.#knownPosition.copy(position);
      known.copy(quaternion);
      this.#secondsToSleep = SECONDS_TO_SLEEP.moved;
      return "moved";
    }
    this.#secondsToSleep -= seconds;
    if (this.#secondsToSleep > 0) return "still";
    // Going back to the known pose keeps many small wakings from adding up to a creep.
    position.copy(this.#knownPosition);
    quaternion.copy(known);
    this.body.aabbNeedsUpdate = true;
    this.body.sleep();
    return "asleep";
  }
}

function shorten(vector: cannon.Vec3, limit: number): void {
  const length = vector.length();
  if (length > limit) vector.scale(limit / length, vector);
}
