import { Euler, Matrix4, Vector3 } from "three";
import type { EntityRecord } from "../../../core/ontology/concept.ts";
import { colourOf, PALETTE } from "../palette.ts";
import { placed } from "../transforms.ts";
import type { BodyShapes } from "./body_shapes.ts";
import { between } from "./bones.ts";
import { faceOf } from "./expression.ts";
import { type Figure, SIDES } from "./figure.ts";

const NECK_LENGTH = 0.2;
const LIPS = "#7c3a34";
const [frame, angles, from, to] = [new Matrix4(), new Euler(), new Vector3(), new Vector3()];

/** Draws the skull and hair. Returns the head's axes, valid until the next call. Heads are a little large, to read. */
export function drawHead({ ball, hair }: BodyShapes, figure: Figure, id: string): Matrix4 {
  const { chest, appearance: { hairstyle }, appearance } = figure;
  const colour = colourOf(appearance.hair);
  frame.makeRotationFromEuler(angles.set(0, figure.headTurn, -figure.nod, "YZX"))
    .setPosition(chest.x + 0.015, chest.y + NECK_LENGTH, 0).premultiply(figure.frame);
  ball.add(placed(frame, 0, 0, 0, 0.245, 0.28, 0.23), colourOf(appearance.skin), id);
  const volume = hairstyle === "full" ? 1.26 : 1.1;
  hair.add(placed(frame, -0.006, 0.008, 0, 0.245 * volume, 0.275 * volume, 0.23 * volume), colour, id);
  if (hairstyle === "long") ball.add(placed(frame, -0.065, -0.07, 0, 0.18, 0.35, 0.25), colour, id);
  if (hairstyle === "bun") ball.add(placed(frame, -0.13, 0.1, 0, 0.12, 0.12, 0.12), colour, id);
  return frame;
}

export function drawFace(
  { ball, limb }: BodyShapes,
  head: Matrix4,
  figure: Figure,
  entity: EntityRecord,
  time: number,
): void {
  const { smile, open, worry } = faceOf(entity.expression);
  const { skin, hair } = figure.appearance;
  const gape = Math.max(open, entity.saying ? 0.4 + 0.4 * Math.sin(16 * time) : 0);
  ball.add(placed(head, 0.12, -0.018, 0, 0.04, 0.045, 0.034), colourOf(skin));
  if (gape > 0.05) ball.add(placed(head, 0.1, -0.072, 0, 0.02, 0.045 * gape, 0.042), colourOf(LIPS));
  for (const side of SIDES) {
    ball.add(placed(head, 0.108, 0.014, side * 0.045, 0.018, 0.032, 0.026), colourOf(PALETTE.ink));
    from.set(0.113, 0.048 + 0.012 * worry, side * 0.026);
    limb.add(between(head, from, to.set(0.097, 0.048 - 0.006 * worry, side * 0.066), 0.01), colourOf(hair));
    from.set(0.107, -0.068 - 0.004 * smile, 0);
    limb.add(between(head, from, to.set(0.102, -0.066 + 0.014 * smile, side * 0.03), 0.01), colourOf(LIPS));
  }
}
