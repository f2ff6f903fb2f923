import { MAX_SLOPE } from "../navigation/dimensions.ts";

/** A stair is level treads and sudden rises, so its gradient is taken over this many metres of walking. */
const STRIDE = 0.7;
/** These make 1.34 m/s about 0.6 m/s up a stair of 31° and 0.7 m/s down it, and cost 3% on a ramp of 1 in 10. */
const CLIMBING = 3.4, DESCENDING = 2.5;
/** A smaller gradient is forgotten. */
const LEVEL = 0.005;

/** A walker's gradient after one more move. */
export function followGradient(gradient: number, rise: number, metres: number): number {
  const next = gradient * Math.max(0, 1 - metres / STRIDE) + rise / STRIDE;
  return rise === 0 && Math.abs(next) < LEVEL ? 0 : Math.max(-MAX_SLOPE, Math.min(MAX_SLOPE, next));
}

/** The share of its pace, seen from above, that a walker keeps. */
export function paceOnGradient(gradient: number): number {
  return 1 / (1 + (gradient > 0 ? CLIMBING : DESCENDING) * gradient * gradient);
}
