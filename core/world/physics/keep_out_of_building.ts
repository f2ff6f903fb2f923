import { grown } from "./volume.ts";
import { boundsOf } from "./hull.ts";
import type { Prop } from "./prop.ts";
import { MAX_LIFT, safeMotion } from "./safe_motion.ts";
import type { Surroundings } from "./surroundings.ts";
import { minus, plusScaled } from "./vectors.ts";

/** The share of its spin that a prop keeps when it has no room to turn. */
const BLOCKED_SPIN = 0.5;

/** Makes a prop's move of the last substep again, only as far as the building lets it. */
export function keepOutOfBuilding(prop: Prop, surroundings: Surroundings, seconds: number): void {
  const { position, quaternion, previousPosition, previousQuaternion, angularVelocity } = prop.body;
  const arrived = prop.box();
  const left = prop.box(previousPosition, previousQuaternion);
  const wanted = minus(arrived.centre, left.centre);
  // A slide may turn the motion in any direction, but does not lengthen it.
  const hulls = surroundings.near(grown(boundsOf(left), prop.cornerSpeed * seconds + MAX_LIFT));
  let motion = safeMotion(left, arrived.axes, wanted, hulls);
  if (!motion) {
    quaternion.copy(previousQuaternion);
    angularVelocity.scale(BLOCKED_SPIN, angularVelocity);
    motion = safeMotion(left, left.axes, wanted, hulls)!;
  }
  position.set(...plusScaled(left.centre, motion, 1));
  position.y = Math.max(position.y, surroundings.groundY);
  prop.limitSpeed();
}
