import { effect, signal } from "@preact/signals";
import { Box3, Color, Frustum, Matrix4, Scene, Vector3 } from "three";
import { sameJson } from "../../core/basics/json.ts";
import type { Vec2, Vec3 } from "../../core/basics/space.ts";
import type { Replica } from "../model/replica.ts";
import type { ViewerState } from "../model/viewer_state.ts";
import { Building } from "./building/building.ts";
import { CameraRig } from "./camera_rig.ts";
import type { Graphics } from "./create_renderer.ts";
import { Lighting } from "./lighting.ts";
import type { Moment } from "./moment.ts";
import { PALETTE } from "./palette.ts";
import { listenForClicks, type Pixel, rayThrough } from "./picking.ts";
import { PicturePacer } from "./picture_pacer.ts";
import { SelectionMarks } from "./selection_marks.ts";
import type { Site } from "./site.ts";
import { Tags } from "./tags.ts";
import { Things } from "./things/things.ts";

/** Flames and gestures follow the world's speed up to this, beyond which they would only flicker. */
const MAX_ANIMATION_SPEED = 2;
/** Animation time wraps, because shaders lose precision on large numbers. */
const ANIMATION_PERIOD_SECONDS = 1000;
const CLOSE_UP = new Vector3(6, 2, 6);

/** The 3D picture. It is drawn only while something changes. */
export class SceneView {
  readonly canvas: HTMLCanvasElement;
  /** Counts the pictures, for whatever is drawn over them. */
  readonly pictures = signal(0);
  /** It is seen from straight above. */
  readonly plan = signal(false);
  readonly #scene = new Scene();
  readonly #building = new Building();
  readonly #things: Things;
  readonly #marks = new SelectionMarks();
  readonly #lighting = new Lighting(this.#scene);
  readonly #rig: CameraRig;
  readonly #tags: Tags;
  readonly #pacer: PicturePacer;
  #site: Site | undefined;
  #stale = true;
  #animationTime = 0;
  /** The last picture had something in it that moves by itself while the world runs. */
  #animated = false;
  #lastDrawn = performance.now();

  constructor(private readonly graphics: Graphics, tagLayer: HTMLElement, private readonly state: ViewerState) {
    const canvas = this.canvas = graphics.renderer.domElement;
    const redraw = (): void => void (this.#stale = true);
    graphics.renderer.localClippingEnabled = true;
    this.#things = new Things(graphics);
    this.#scene.background = new Color(PALETTE.backdrop);
    this.#scene.add(this.#building, this.#things, this.#marks);
    this.#rig = new CameraRig(canvas, redraw);
    this.#tags = new Tags(tagLayer);
    this.#pacer = new PicturePacer(graphics);
    this.#resize();
    new ResizeObserver(() => this.#resize()).observe(canvas);
    canvas.addEventListener("webglcontextrestored", redraw);
    listenForClicks(canvas, (click) => this.#click(this.entityAt(click), this.groundAt(click)));
    tagLayer.addEventListener("click", ({ target }) => {
      this.#click((target as HTMLElement).closest<HTMLElement>(".tag")?.dataset.entity ?? null, null);
    });
    effect(() => this.#rig.showPlan(this.plan.value));
    effect(() => {
      for (const signal of [state.revision, state.selected, state.fullWalls, state.showNames]) signal.value;
      redraw();
    });
    graphics.renderer.setAnimationLoop(() => this.#animate());
  }

  /** Frames the selection, or the building if nothing is selected. */
  frame(): void {
    if (!this.#site) return;
    const selected = this.state.world.value?.get(this.state.selected.value);
    if (!selected) return this.#rig.frame(this.#site.focus);
    const centre = this.#site.place(selected.pose.at).add(new Vector3(0, CLOSE_UP.y / 2, 0));
    const direction = this.#rig.camera.getWorldDirection(new Vector3()).negate();
    this.#rig.frame(new Box3().setFromCenterAndSize(centre, CLOSE_UP), direction);
  }

  /** The width of one pixel on the ground where the camera is aimed, in metres. */
  get metresPerPixel(): number {
    return 2 * this.#rig.reach / this.canvas.clientHeight;
  }

  entityAt(pixel: Pixel): string | null {
    const ray = rayThrough(pixel, this.canvas, this.#rig.camera);
    const hits = [...this.#building.pick(ray), ...this.#things.pick(ray)];
    return hits.sort((a, b) => a.distance - b.distance)[0]?.id ?? null;
  }

  /** The place under a pixel: on the level at `height` if one is given, and otherwise on the floor. */
  groundAt(pixel: Pixel, height?: number): Vec3 | null {
    return this.#building.ground(rayThrough(pixel, this.canvas, this.#rig.camera), height);
  }

  /** Where on the canvas a place in the world is, in pixels. Null if it is behind the camera. */
  project(at: Vec3): Vec2 | null {
    const { camera } = this.#rig;
    const point = this.#site?.place(at).applyMatrix4(camera.matrixWorldInverse);
    if (!point || point.z >= 0) return null;
    const { x, y } = point.applyMatrix4(camera.projectionMatrix);
    return [(1 + x) / 2 * this.canvas.clientWidth, (1 - y) / 2 * this.canvas.clientHeight];
  }

  #resize(): void {
    const { renderer } = this.graphics;
    const { clientWidth, clientHeight } = renderer.domElement;
    if (clientWidth === 0 || clientHeight === 0) return;
    renderer.setSize(clientWidth, clientHeight, false);
    this.#rig.resize(clientWidth / clientHeight);
    this.#stale = true;
  }

  #click(id: string | null, at: Vec3 | null): void {
    if (!this.state.takeClick({ id, at })) this.state.selected.value = id;
  }

  #animate(): void {
    const world = this.state.drawn;
    if (!world || this.#pacer.isBusy()) return;
    const now = performance.now();
    const elapsedMs = now - this.#lastDrawn;
    this.#lastDrawn = now;
    const { playing, speed } = this.state.status.value;
    const running = playing && this.state.link.value === "live";
    if (running) {
      const rate = Math.min(MAX_ANIMATION_SPEED, speed === "max" ? Infinity : speed);
      this.#animationTime = (this.#animationTime + rate * elapsedMs / 1000) % ANIMATION_PERIOD_SECONDS;
    }
    const draw = (): void => this.#draw(world, elapsedMs / 1000);
    const changing = world.advance(elapsedMs) || (running && this.#animated) || this.#stale;
    if (changing) this.#pacer.drawMoving(elapsedMs, draw);
    else this.#pacer.sharpen(draw);
  }

  #draw(world: Replica, elapsed: number): void {
    const { state, graphics: { renderer } } = this;
    const { camera } = this.#rig;
    const site = this.#survey(world);
    camera.updateMatrixWorld();
    const moment: Moment = {
      world,
      site,
      camera,
      frustum: new Frustum().setFromProjectionMatrix(
        new Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse),
      ),
      focalPixels: camera.projectionMatrix.elements[5] * renderer.domElement.clientHeight / 2,
      fullWalls: state.fullWalls.value,
      time: this.#animationTime,
      elapsed,
      unsettled: false,
      animated: false,
    };
    const selected = world.get(state.selected.value);
    this.#lighting.aim(site, this.#rig.target, this.#rig.apparentDistance);
    this.#building.draw(moment, selected);
    this.#things.draw(moment);
    this.#marks.draw(moment, selected, state.summary?.route ?? null);
    this.#tags.draw(moment, selected, state.showNames.value);
    renderer.render(this.#scene, camera);
    renderer.domElement.dataset.drawCalls = String(renderer.info.render.calls);
    this.#animated = moment.animated;
    this.#stale = moment.unsettled;
    this.pictures.value++;
    this.#reportCamera(moment);
  }

  #reportCamera({ camera, site, focalPixels }: Moment): void {
    const axis = (x: number, y: number, z: number): Vec3 =>
      new Vector3(x, y, z).applyQuaternion(camera.quaternion).toArray();
    const at: Vec3 = camera.position.clone().add(site.origin).toArray();
    const pixels: Vec2 = [this.canvas.clientWidth, this.canvas.clientHeight];
    const report = { at, forward: axis(0, 0, -1), up: axis(0, 1, 0), pixels, focalPixels };
    if (!pixels.includes(0) && !sameJson(report, this.state.camera.peek())) this.state.camera.value = report;
  }

  /** The camera stays as it is across reloads, unless the building has moved out from under it. */
  #survey(world: Replica): Site {
    const [before, site] = [this.#site, this.#building.survey(world)];
    this.#site = site;
    if (!before?.origin.equals(site.origin) || !before.bounds.intersectsBox(site.bounds)) this.#rig.frame(site.focus);
    return site;
  }
}
