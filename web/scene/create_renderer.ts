import { PCFShadowMap, WebGLRenderer } from "three";

const SOFTWARE_RENDERERS = /swiftshader|llvmpipe|softpipe|software|basic render/i;

export interface Graphics {
  renderer: WebGLRenderer;
  /** There is no graphics card: the processor draws every pixel. */
  software: boolean;
}

/** Null if this browser has no WebGL 2. */
export function createRenderer(canvas: HTMLCanvasElement): Graphics | null {
  const context = canvas.getContext("webgl2", { antialias: true, alpha: false });
  if (!context) return null;
  const details = context.getExtension("WEBGL_debug_renderer_info");
  const software = SOFTWARE_RENDERERS.test(context.getParameter(details?.UNMASKED_RENDERER_WEBGL ?? context.RENDERER));
  const renderer = new WebGLRenderer({ canvas, context });
  renderer.shadowMap.enabled = true;
  renderer.shadowMap.type = PCFShadowMap;
  return { renderer, software };
}
