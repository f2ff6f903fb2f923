import { DoubleSide, ShaderMaterial } from "three";

const NOISE = `
  float scatter(vec2 cell) {
    vec2 folded = fract(cell * vec2(0.3183, 0.3679) + 0.17) * 23.0;
    return fract(folded.x * folded.y * (folded.x + folded.y));
  }
  float noise(vec2 at) {
    vec2 cell = floor(at), blend = smoothstep(0.0, 1.0, fract(at)), next = vec2(1.0, 0.0);
    return mix(
      mix(scatter(cell), scatter(cell + next), blend.x),
      mix(scatter(cell + next.yx), scatter(cell + 1.0), blend.x),
      blend.y
    );
  }`;

const SHARED = "varying vec2 spot; varying vec3 tint, place, extent; varying float share;";

const VERTEX = `${SHARED}
  attribute float amount;
  void main() {
    spot = uv;
    tint = instanceColor;
    share = amount;
    extent = vec3(length(instanceMatrix[0]), length(instanceMatrix[1]), length(instanceMatrix[2]));
    place = (instanceMatrix * vec4(position, 1.0)).xyz;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(place, 1.0);
  }`;

/**
 * A see-through material for a batch of quads. `paint` is GLSL that sets `gl_FragColor` from `spot` (0 to 1 across
 * the quad), `place`, `extent` (the copy's size), `tint`, `share` (the copy's amount), `time` and `noise()`.
 */
export function paintedMaterial(paint: string): ShaderMaterial {
  return new ShaderMaterial({
    uniforms: { time: { value: 0 } },
    vertexShader: VERTEX,
    fragmentShader: `${SHARED} uniform float time; ${NOISE}
      void main() {
        ${paint}
        #include <colorspace_fragment>
      }`,
    transparent: true,
    depthWrite: false,
    side: DoubleSide,
    forceSinglePass: true,
  });
}
