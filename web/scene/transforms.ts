import { Matrix4, Vector3 } from "three";

const scale = new Vector3();
const result = new Matrix4();

/** The frame of something that stands at `at`, with its +x turned to `heading`. */
export function standing(at: Vector3, heading: number, target = new Matrix4()): Matrix4 {
  return target.makeRotationY(heading).setPosition(at);
}

/** A unit shape moved to x, y, z in `frame` and sized. The result is valid until the next call. */
export function placed(
  frame: Matrix4,
  x: number,
  y: number,
  z: number,
  length: number,
  height: number,
  width: number,
): Matrix4 {
  return result.makeTranslation(x, y, z).scale(scale.set(length, height, width)).premultiply(frame);
}
