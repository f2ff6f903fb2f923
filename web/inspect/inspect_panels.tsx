import type { VNode } from "preact";
import type { ServerLink } from "../link/server_link.ts";
import type { ViewerState } from "../model/viewer_state.ts";

export interface InspectProps {
  state: ViewerState;
  link: ServerLink;
}

/** The dock along the bottom. */
export function InspectPanels(_: InspectProps): VNode {
  return <section class="dock" aria-label="Analysis" />;
}
