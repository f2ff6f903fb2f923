import { DirectionalLight, HemisphereLight, type Object3D, Sphere, Vector3 } from "three";
import type { Site } from "./site.ts";

const TOWARDS_SUN = new Vector3(-0.55, 1.1, 0.75).normalize();
const SHADOW_MAP_SIZE = 2048;
/** Shadows cover this share of the camera's distance round what it looks at, so they sharpen as it nears. */
const SHADOW_REACH = 0.9;
const MIN_SHADOW_RADIUS = 6;

/** Daylight: a bright sky, and a warm sun that casts soft shadows. */
export class Lighting {
  readonly #sun = new DirectionalLight("#fff3e0", 1.7);

  constructor(parent: Object3D) {
    const { shadow } = this.#sun;
    this.#sun.castShadow = true;
    shadow.mapSize.setScalar(SHADOW_MAP_SIZE);
    shadow.radius = 3;
    parent.add(new HemisphereLight("#eaf0ff", "#f0e6d8", 2.1), this.#sun, this.#sun.target);
  }

  aim(site: Site, target: Vector3, distance: number): void {
    const whole = site.bounds.getBoundingSphere(new Sphere());
    const near = Math.max(MIN_SHADOW_RADIUS, distance * SHADOW_REACH);
    const { center, radius } = near < whole.radius ? new Sphere(target, near) : whole;
    const { shadow, position } = this.#sun;
    this.#sun.target.position.copy(center);
    position.copy(center).addScaledVector(TOWARDS_SUN, 2 * radius);
    Object.assign(shadow.camera, { left: -radius, right: radius, top: radius, bottom: -radius, far: 4 * radius });
    shadow.camera.updateProjectionMatrix();
    shadow.normalBias = 5 * radius / SHADOW_MAP_SIZE;
    shadow.bias = -0.0004;
  }
}
