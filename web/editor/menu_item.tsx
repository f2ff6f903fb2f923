import type { VNode } from "preact";

export const SCENE_MENU = "scene-menu";

interface Props {
  label: string;
  children: string;
  disabled?: boolean;
  run(): void;
}

export function MenuItem({ label, children, disabled, run }: Props): VNode {
  return (
    <button type="button" disabled={disabled} onClick={run} popovertarget={SCENE_MENU} popovertargetaction="hide">
      {label}
      <span class="note">{children}</span>
    </button>
  );
}
