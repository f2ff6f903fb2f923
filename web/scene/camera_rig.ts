import { type Box3, MathUtils, PerspectiveCamera, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

/** A long lens, as for a photograph of a model. */
const FIELD_OF_VIEW = 24;
const FIRST_DIRECTION = new Vector3(0.26, 0.92, 1).normalize();
/** The share of the picture's width and height that a framed box may fill. */
const FILL = { x: 0.92, y: 0.8 };
const MIN_DISTANCE = 1.5;
const MAX_DISTANCE = 20_000;

/** The orbiting camera. */
export class CameraRig {
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
  readonly #controls: OrbitControls;
  /** What to keep framed as the window changes, until the user moves the camera. */
  #framed: Box3 | null = null;

  constructor(canvas: HTMLCanvasElement, onMove: () => void) {
    this.#controls = Object.assign(new OrbitControls(this.camera, canvas), {
      maxPolarAngle: Math.PI / 2 - 0.05,
      minDistance: MIN_DISTANCE,
      maxDistance: MAX_DISTANCE,
      screenSpacePanning: false,
      zoomToCursor: true,
    });
    this.#controls.listenToKeyEvents(canvas);
    this.#controls.addEventListener("change", () => {
      this.#framed = null;
      this.#fitDepth();
      onMove();
    });
  }

  get target(): Vector3 {
    return this.#controls.target;
  }

  get distance(): number {
    return this.camera.position.distanceTo(this.target);
  }

  resize(aspect: number): void {
    this.camera.aspect = aspect;
    this.camera.updateProjectionMatrix();
    if (this.#framed) this.frame(this.#framed);
  }

  /** Backs away from the box until all its corners are in the picture. */
  frame(box: Box3, direction = FIRST_DIRECTION): void {
    const right = this.camera.up.clone().cross(direction).normalize();
    const up = direction.clone().cross(right);
    const slope = Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2));
    box.getCenter(this.target).setY(MathUtils.lerp(box.min.y, box.max.y, 0.2));
    let distance = MIN_DISTANCE;
    for (const x of [box.min.x, box.max.x]) {
      for (const y of [box.min.y, box.max.y]) {
        for (const z of [box.min.z, box.max.z]) {
          const corner = new Vector3(x, y, z).sub(this.target);
          const across = Math.abs(corner.dot(right)) / (FILL.x * this.camera.aspect);
          const along = Math.abs(corner.dot(up)) / FILL.y;
          distance = Math.max(distance, corner.dot(direction) + Math.max(across, along) / slope);
        }
      }
    }
    this.camera.position.copy(this.target).addScaledVector(direction, distance);
    this.#controls.update();
    this.#framed = box;
  }

  /** A near plane that follows the distance keeps marks on the floor from flickering at any scale. */
  #fitDepth(): void {
    this.camera.near = this.distance / 12;
    this.camera.far = 2000 + 6 * this.distance;
    this.camera.updateProjectionMatrix();
  }
}
