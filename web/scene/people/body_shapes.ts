import { BoxGeometry, type BufferGeometry, CylinderGeometry, LatheGeometry, SphereGeometry, Vector2 } from "three";
import type { Batch, Batches } from "../batch.ts";
import { MATTE } from "../shapes.ts";

/** What people are made of. Each shape is a metre across and centred on the origin. */
export interface BodyShapes {
  ball: Batch;
  limb: Batch;
  torso: Batch;
  hair: Batch;
}

/** Radii from bottom to top. */
const LIMB = [[0, -0.5], [0.36, -0.46], [0.5, -0.37], [0.5, 0.37], [0.36, 0.46], [0, 0.5]];
const TORSO = [[0, -0.5], [0.44, -0.5], [0.42, -0.2], [0.49, 0.15], [0.5, 0.33], [0.4, 0.45], [0.16, 0.5], [0, 0.5]];

function turned(profile: number[][], segments: number): BufferGeometry {
  return new LatheGeometry(profile.map(([radius, y]) => new Vector2(radius, y)), segments);
}

/** The top of a sphere, tipped back to clear the face. */
function cap(around: number, down: number): BufferGeometry {
  return new SphereGeometry(0.5, around, down, 0, 2 * Math.PI, 0, 0.55 * Math.PI).rotateZ(0.62);
}

/** `coarse` shapes are for people who are a few pixels tall, of whom there may be thousands. They cast no shadow. */
export function bodyShapes(batches: Batches, detail: "fine" | "coarse"): BodyShapes {
  const fine = detail === "fine";
  const batch = (geometry: BufferGeometry): Batch => batches.create(geometry, MATTE, { solid: fine });
  return {
    ball: batch(fine ? new SphereGeometry(0.5, 12, 8) : new SphereGeometry(0.52, 5, 3)),
    limb: batch(fine ? turned(LIMB, 8) : new BoxGeometry(0.85, 1, 0.85)),
    torso: batch(fine ? turned(TORSO, 12) : new CylinderGeometry(0.52, 0.45, 1, 6)),
    hair: batch(fine ? cap(12, 6) : cap(5, 2).scale(1.1, 1.1, 1.1)),
  };
}
