import { BoxGeometry, type BufferGeometry, MeshLambertMaterial, PlaneGeometry, type ShaderMaterial } from "three";
import { paintedMaterial } from "./shaders.ts";

/** How far above a floor a mark on it is drawn. */
export const DECAL_LIFT = 0.012;

/** The order of the see-through layers. */
export const ORDER = { shade: 1, lettering: 2, selection: 3, glass: 4, cloud: 5, flame: 6 };

/** Plaster, wood and cloth alike. Lambert shading is the cheapest that takes shadows, which software WebGL needs. */
export const MATTE: MeshLambertMaterial = new MeshLambertMaterial();

/** These are a metre each way, with the origin at the centre of their base. */
export const UNIT_BOX: BufferGeometry = new BoxGeometry().translate(0, 0.5, 0);
export const UNIT_TILE: BufferGeometry = new PlaneGeometry().rotateX(-Math.PI / 2);

/** How far the shade at the foot of a thing spreads, in metres. */
export const SHADE_REACH = 0.35;

/** Stands in for ambient occlusion: a tile that fades out over its outer `SHADE_REACH` and a little more. */
export const SHADE: ShaderMaterial = paintedMaterial(`
  float fade = ${(SHADE_REACH + 0.15).toFixed(2)};
  vec2 outside = max(vec2(0.0), (abs(spot - 0.5) - 0.5) * extent.xz + fade);
  float near = max(0.0, 1.0 - length(outside) / fade);
  gl_FragColor = vec4(tint, share * near * near);
`);
