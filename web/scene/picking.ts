import { type Camera, Raycaster, Vector2 } from "three";

/** A press that moves further than this is a drag of the camera. */
const MAX_CLICK_PIXELS = 5;

/** Calls back with the ray under each click on the canvas. */
export function listenForClicks(canvas: HTMLCanvasElement, camera: Camera, onClick: (ray: Raycaster) => void): void {
  const pressed = new Vector2();
  canvas.addEventListener("pointerdown", ({ offsetX, offsetY }) => pressed.set(offsetX, offsetY));
  canvas.addEventListener("click", ({ offsetX, offsetY }) => {
    if (pressed.distanceTo(new Vector2(offsetX, offsetY)) > MAX_CLICK_PIXELS) return;
    const raycaster = new Raycaster();
    const spot = new Vector2(2 * offsetX / canvas.clientWidth - 1, 1 - 2 * offsetY / canvas.clientHeight);
    raycaster.setFromCamera(spot, camera);
    onClick(raycaster);
  });
}
