import { type Color, type Matrix4, Vector3 } from "three";
import type { Shown } from "../../model/replica.ts";
import type { Batches } from "../batch.ts";
import type { Moment } from "../moment.ts";
import { colourOf, PALETTE } from "../palette.ts";
import { placed } from "../transforms.ts";
import { type BodyShapes, bodyShapes } from "./body_shapes.ts";
import { bend, between } from "./bones.ts";
import { ARM_BONE, Figure, FIGURE_SIZE, HIP_SPAN, LEG_BONE, SHOULDER_SPAN, SIDES } from "./figure.ts";
import { drawFace, drawHead } from "./head.ts";

/** Someone who is smaller than this on the screen is drawn coarsely. In a crowd the bar is higher. */
const MIN_FINE_PIXELS = 36;
const MIN_FINE_PIXELS_IN_CROWD = 110;
const CROWD = 80;

const AHEAD = new Vector3(1, 0.2, 0);
const NOTHING: readonly Shown[] = [];
const [root, joint, towards] = [new Vector3(), new Vector3(), new Vector3()];

/** The "person" shape. However many there are, they take eight draw calls. */
export class People {
  readonly #fine: BodyShapes;
  readonly #coarse: BodyShapes;
  readonly #figures = new WeakMap<Shown, Figure>();
  #loads = new Map<unknown, Shown[]>();
  #minFinePixels = MIN_FINE_PIXELS;

  constructor(batches: Batches) {
    this.#fine = bodyShapes(batches, "fine");
    this.#coarse = bodyShapes(batches, "coarse");
  }

  begin({ world }: Moment): void {
    const held = world.named("Movable").filter(({ entity }) => entity.heldBy);
    this.#loads = Map.groupBy(held, ({ entity }) => entity.heldBy);
    this.#minFinePixels = world.store.named("Body").size > CROWD ? MIN_FINE_PIXELS_IN_CROWD : MIN_FINE_PIXELS;
  }

  /** @param colour A CSS colour for the top, in place of the one that follows from the id. */
  draw(moment: Moment, shown: Shown, box: Matrix4, colour: unknown): void {
    const { entity } = shown;
    const figure = this.#figures.get(shown) ?? new Figure(shown);
    this.#figures.set(shown, figure);
    figure.update(moment, shown, box, this.#loads.get(entity.id) ?? NOTHING);
    if (entity.gesture || entity.saying) moment.animated = true;
    const distance = root.setFromMatrixPosition(figure.frame).distanceTo(moment.camera.position);
    const fine = FIGURE_SIZE.y * moment.focalPixels / distance >= this.#minFinePixels;
    const shapes = fine ? this.#fine : this.#coarse;
    const top = colourOf(colour, figure.appearance.top);
    drawTrunk(shapes, figure, top, entity.id, fine);
    drawLegs(shapes, figure, entity.id, fine);
    drawArms(shapes, figure, top, entity.id, fine);
    const head = drawHead(shapes, figure, entity.id);
    if (fine) drawFace(shapes, head, figure, entity, moment.time);
  }
}

function drawTrunk(shapes: BodyShapes, figure: Figure, top: Color, id: string, fine: boolean): void {
  const { frame, hips, chest, appearance } = figure;
  shapes.torso.add(between(frame, root.copy(hips).setY(hips.y + 0.04), chest, 0.25, 0.39, 0.06), top, id);
  if (!fine) return;
  shapes.ball.add(placed(frame, hips.x, hips.y + 0.01, 0, 0.225, 0.24, 0.335), colourOf(appearance.trousers), id);
  shapes.limb.add(placed(frame, chest.x + 0.005, chest.y + 0.05, 0, 0.1, 0.16, 0.1), colourOf(appearance.skin), id);
}

function drawLegs({ limb }: BodyShapes, { frame, hips, feet, appearance }: Figure, id: string, fine: boolean): void {
  const trousers = colourOf(appearance.trousers);
  SIDES.forEach((side, index) => {
    const foot = feet[index];
    bend(root.copy(hips).setZ(side * HIP_SPAN), foot, LEG_BONE, AHEAD, joint);
    limb.add(between(frame, root, joint, 0.155), trousers, id);
    limb.add(between(frame, joint, foot, 0.125, 0.125, 0.08), trousers, id);
    if (!fine) return;
    root.set(foot.x - 0.02, foot.y - 0.025, foot.z);
    limb.add(between(frame, root, joint.copy(root).setX(foot.x + 0.13), 0.095, 0.11), colourOf(PALETTE.ink), id);
  });
}

function drawArms({ limb, ball }: BodyShapes, figure: Figure, top: Color, id: string, fine: boolean): void {
  const { frame, chest, hands, appearance } = figure;
  const skin = colourOf(appearance.skin);
  SIDES.forEach((side, index) => {
    const hand = hands[index];
    root.set(chest.x, chest.y - 0.06 + figure.shoulderLift, side * SHOULDER_SPAN);
    bend(root, hand, ARM_BONE, towards.set(-0.7, -0.6, side * 0.45), joint);
    if (!fine) return limb.add(between(frame, root, hand, 0.1), top, id);
    limb.add(between(frame, root, joint, 0.11), top, id);
    limb.add(between(frame, joint, hand, 0.085, 0.085, 0.03), appearance.longSleeves ? top : skin, id);
    ball.add(placed(frame, hand.x, hand.y, hand.z, 0.095, 0.105, 0.085), skin, id);
  });
}
