import type { VNode } from "preact";
import type { ViewerState } from "../model/viewer_state.ts";
import { formatValue } from "./format.ts";

const MAX_METRICS_SHOWN = 100;

export function Metrics({ state }: { state: ViewerState }): VNode | null {
  const metrics = Object.entries(state.results.value.metrics);
  if (metrics.length === 0) return null;
  return (
    <details class="card metrics" open>
      <summary>Metrics</summary>
      <dl>
        {metrics.slice(0, MAX_METRICS_SHOWN).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{formatValue(value)}</dd>
          </div>
        ))}
      </dl>
      {metrics.length > MAX_METRICS_SHOWN && <p class="note">and {metrics.length - MAX_METRICS_SHOWN} more</p>}
    </details>
  );
}
