import { type Camera, Raycaster, Vector2 } from "three";

/** A press that moves further than this is a drag. */
export const MAX_CLICK_PIXELS = 5;

/** A place in the window, as pointer events give it. */
export interface Pixel {
  clientX: number;
  clientY: number;
}

export function rayThrough({ clientX, clientY }: Pixel, canvas: HTMLCanvasElement, camera: Camera): Raycaster {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const raycaster = new Raycaster();
  raycaster.setFromCamera(new Vector2(2 * (clientX - left) / width - 1, 1 - 2 * (clientY - top) / height), camera);
  return raycaster;
}

export function pixelsApart(a: Pixel, b: Pixel): number {
  return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
}

/** Calls back with each click on the canvas, unless other code took its press for itself. */
export function listenForClicks(canvas: HTMLCanvasElement, onClick: (click: Pixel) => void): void {
  let pressed: Pixel | null = null;
  canvas.addEventListener("pointerdown", (press) => pressed = press.button === 0 ? press : null);
  canvas.addEventListener("click", (click) => {
    if (pressed && pixelsApart(pressed, click) <= MAX_CLICK_PIXELS) onClick(click);
    pressed = null;
  });
}
