import type { Graphics } from "./create_renderer.ts";

const MAX_PIXEL_RATIO = 2;
/** The least resolution for a moving picture, and the time a picture may take before resolution is given up. */
const SOFTWARE = { minRatio: 0.7, budgetMs: 120 };
const HARDWARE = { minRatio: 1, budgetMs: 45 };
/** How many pictures in a row must be slow, since the first few wait for shaders. */
const MAX_SLOW_PICTURES = 8;
const STILL_AFTER_MS = 250;

/** Keeps a slow renderer responsive: one picture at a time, and fewer pixels while the scene moves. */
export class PicturePacer {
  readonly #gl: WebGL2RenderingContext;
  readonly #limits: typeof SOFTWARE;
  #fence: WebGLSync | null = null;
  #slowPictures = 0;
  #lastBusy = 0;
  #reduced = false;

  constructor(private readonly graphics: Graphics) {
    this.#gl = graphics.renderer.getContext() as WebGL2RenderingContext;
    this.#limits = graphics.software ? SOFTWARE : HARDWARE;
    graphics.renderer.domElement.addEventListener("webglcontextlost", () => this.#fence = null);
  }

  /** Software WebGL queues pictures faster than it draws them, which would leave the page seconds behind. */
  isBusy(): boolean {
    const gl = this.#gl;
    if (!this.#fence) return false;
    this.#lastBusy = performance.now();
    if (gl.getSyncParameter(this.#fence, gl.SYNC_STATUS) === gl.UNSIGNALED) return true;
    gl.deleteSync(this.#fence);
    this.#fence = null;
    return false;
  }

  /** Draws a picture of a changing scene, `elapsedMs` after the last chance to. */
  drawMoving(elapsedMs: number, draw: () => void): void {
    this.#slowPictures = elapsedMs > this.#limits.budgetMs ? this.#slowPictures + 1 : 0;
    this.#reduced ||= this.#slowPictures >= MAX_SLOW_PICTURES;
    this.#draw(draw);
  }

  /** Draws the scene again in full, if it has come to rest in a reduced picture. */
  sharpen(draw: () => void): void {
    if (!this.#reduced || performance.now() - this.#lastBusy < STILL_AFTER_MS) return;
    this.#reduced = false;
    this.#draw(draw);
  }

  #draw(draw: () => void): void {
    const { renderer, software } = this.graphics;
    const full = Math.min(MAX_PIXEL_RATIO, devicePixelRatio);
    const ratio = this.#reduced ? Math.min(full, this.#limits.minRatio) : full;
    if (ratio !== renderer.getPixelRatio()) renderer.setPixelRatio(ratio);
    draw();
    this.#lastBusy = performance.now();
    if (software) this.#fence = this.#gl.fenceSync(this.#gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  }
}
