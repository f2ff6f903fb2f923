import { Box3, Vector3 } from "three";
import type { Shown } from "../model/replica.ts";
import type { CameraRig } from "./camera_rig.ts";
import type { Site } from "./site.ts";

const CLOSE_UP = new Vector3(6, 2, 6);
/** A building is framed again once a corner of it has moved by more than this share of its diagonal. */
const MAX_DRIFT = 0.1;

/** Decides what the camera frames: the building, until the user looks elsewhere. */
export class Framing {
  site: Site | undefined;
  #epoch: number | undefined;
  /** The building as it was last framed. */
  #overview: Box3 | undefined;

  constructor(private readonly rig: CameraRig) {}

  /** Frames an entity, or without one the building. */
  frame(shown?: Shown): void {
    const { rig, site } = this;
    if (!site) return;
    if (!shown) return rig.frame(this.#overview = site.focus);
    const centre = site.place(shown.pose.at).add(new Vector3(0, CLOSE_UP.y / 2, 0));
    const direction = rig.camera.getWorldDirection(new Vector3()).negate();
    rig.frame(new Box3().setFromCenterAndSize(centre, CLOSE_UP), direction);
  }

  /**
   * A camera that the user has moved stays as it is, unless the building has gone from under it. One that still shows
   * the overview follows a new run's building, but not an edit, which would move the picture under the pointer.
   */
  follow(site: Site, epoch: number): void {
    const before = this.site;
    const isNewRun = epoch !== this.#epoch;
    this.site = site;
    this.#epoch = epoch;
    const isLost = !before?.origin.equals(site.origin) || !before.bounds.intersectsBox(site.bounds);
    if (isLost || (isNewRun && this.#isOutgrown(site))) this.frame();
  }

  #isOutgrown({ focus }: Site): boolean {
    const overview = this.#overview;
    if (!overview || this.rig.framed !== overview) return false;
    const drift = Math.max(overview.min.distanceTo(focus.min), overview.max.distanceTo(focus.max));
    return drift > MAX_DRIFT * overview.min.distanceTo(overview.max);
  }
}
