import type { VNode } from "preact";
import type { Command } from "./commands.ts";

/** Strokes on a grid of 20. */
const ICONS = {
  play: "M6.5 4.5v11l9-5.5z",
  pause: "M6 4.5h1.6v11H6zM12.4 4.5H14v11h-1.6z",
  step: "M5 5v10l7.5-5zM15 5v10",
  restart: "M4.5 7.5a6 6 0 1 1-.3 4M4 3.5v4h4",
  walls: "M3 5h14v10H3zM3 10h14M8 5v5M12 10v5",
  names: "M3.5 4.5h13v8h-4l-2.5 3-2.5-3h-4zM7 8.5h6",
  frame: "M3.5 7.5v-4h4M12.5 3.5h4v4M16.5 12.5v4h-4M7.5 16.5h-4v-4",
  close: "M5.5 5.5l9 9M14.5 5.5l-9 9",
};
const KEY_NAMES: Record<string, string> = { " ": "Space", "escape": "Escape" };

interface Props {
  command: Command;
  icon: keyof typeof ICONS;
  label?: string;
  disabled?: boolean;
  pressed?: boolean;
}

export function CommandButton({ command, icon, label = command.label, disabled, pressed }: Props): VNode {
  const key = KEY_NAMES[command.keys[0]] ?? command.keys[0].toUpperCase();
  return (
    <button
      type="button"
      class={`icon ${icon}`}
      aria-label={label}
      aria-pressed={pressed}
      aria-keyshortcuts={key}
      title={`${label} (${key})`}
      disabled={disabled}
      // A click leaves the focus alone, or the space bar would repeat it.
      onMouseDown={(event) => event.preventDefault()}
      onClick={command.run}
    >
      <svg viewBox="0 0 20 20" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
    </button>
  );
}
