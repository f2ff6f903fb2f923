import { Matrix4, Quaternion, Vector3 } from "three";

const UP = new Vector3(0, 1, 0);
const [line, middle, size, bow] = [new Vector3(), new Vector3(), new Vector3(), new Vector3()];
const turn = new Quaternion();
const result = new Matrix4();

/**
 * Finds the elbow or knee of a limb of two equal bones, bent towards `towards`.
 * An `end` that is out of reach is pulled in.
 */
export function bend(root: Vector3, end: Vector3, bone: number, towards: Vector3, joint: Vector3): void {
  line.subVectors(end, root).clampLength(0, 2 * bone);
  end.addVectors(root, line);
  const out = Math.sqrt(Math.max(0, bone ** 2 - line.lengthSq() / 4));
  bow.copy(towards).projectOnPlane(line).setLength(out);
  joint.copy(root).addScaledVector(line, 0.5).add(bow);
}

/** A centred unit shape laid from one point of `frame` to another, and `overlap` further in all. Valid until the next call. */
export function between(
  frame: Matrix4,
  from: Vector3,
  to: Vector3,
  depth: number,
  width = depth,
  overlap = depth,
): Matrix4 {
  size.set(depth, line.subVectors(to, from).length() + overlap, width);
  turn.setFromUnitVectors(UP, line.normalize());
  return result.compose(middle.lerpVectors(from, to, 0.5), turn, size).premultiply(frame);
}
