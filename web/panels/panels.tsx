import type { VNode } from "preact";
import { Inspector } from "./inspector.tsx";
import { Metrics } from "./metrics.tsx";
import { Problems } from "./problems.tsx";
import { type PanelProps, TopBar } from "./top_bar.tsx";

/** Everything round and over the 3D picture. */
export function Panels({ state, commands, hasWebGl }: PanelProps & { hasWebGl: boolean }): VNode {
  return (
    <>
      <TopBar state={state} commands={commands} />
      <Metrics state={state} />
      <Inspector state={state} commands={commands} />
      <Problems state={state} />
      {hasWebGl
        ? <p class="hint">Drag to orbit · right-drag to pan · scroll to zoom · click to inspect</p>
        : (
          <div class="card no-webgl" role="alert">
            <h2>This browser cannot draw the world</h2>
            <p>
              The viewer needs WebGL 2. Turn on graphics acceleration in the browser's settings, or open this link in
              another browser. The controls and metrics still work.
            </p>
          </div>
        )}
    </>
  );
}
