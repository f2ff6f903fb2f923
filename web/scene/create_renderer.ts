import { PCFShadowMap, WebGLRenderer } from "three";

const MAX_PIXEL_RATIO = 2;
const SOFTWARE_RENDERERS = /swiftshader|llvmpipe|softpipe|software|basic render/i;

export interface Graphics {
  renderer: WebGLRenderer;
  /** Pixels are drawn by the processor, which the simulation needs too. */
  software: boolean;
}

/** Null if this browser has no WebGL 2. */
export function createRenderer(canvas: HTMLCanvasElement): Graphics | null {
  const context = canvas.getContext("webgl2", { antialias: true, alpha: false });
  if (!context) return null;
  const details = context.getExtension("WEBGL_debug_renderer_info");
  const software = SOFTWARE_RENDERERS.test(context.getParameter(details?.UNMASKED_RENDERER_WEBGL ?? context.RENDERER));
  const renderer = new WebGLRenderer({ canvas, context });
  renderer.setPixelRatio(software ? 1 : Math.min(MAX_PIXEL_RATIO, devicePixelRatio));
  renderer.shadowMap.enabled = true;
  renderer.shadowMap.type = PCFShadowMap;
  return { renderer, software };
}
