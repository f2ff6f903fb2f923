import type { Command } from "./commands.ts";

const KEY_NAMES: Record<string, string> = {
  " ": "Space",
  "mod": /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl",
  "pageup": "PgUp",
  "pagedown": "PgDn",
  "arrowleft": "←",
  "arrowright": "→",
  "arrowup": "↑",
  "arrowdown": "↓",
};

/** A key as it is printed on the keyboard. */
export function keyName(key: string): string {
  return key.split(/\+(?=.)/).map((part) => KEY_NAMES[part] ?? part[0].toUpperCase() + part.slice(1)).join("+");
}

/** Whether letters that are pressed here are typing. */
function isField(target: HTMLElement): boolean {
  return target.matches("input:not([type=checkbox], [type=range]), textarea, select");
}

/** Runs the first of the commands that has the key and applies just now. */
export function listenForKeys(commands: () => readonly Command[]): void {
  // It listens on the way down, ahead of the camera, which takes the arrow keys that nothing here wants.
  document.addEventListener("keydown", (event) => {
    const [target, key] = [event.target as HTMLElement, event.key?.toLowerCase()];
    const modifier = event.ctrlKey || event.metaKey ? "mod+" : "";
    // In a field with no typing left to undo, undo is the scene's.
    const settled = modifier !== "" && target.matches("select, [data-settled]");
    if (event.altKey || (isField(target) && !settled)) return;
    if (document.querySelector("dialog[open], :popover-open")) return;
    // These already press, or move within, whichever control the keyboard has reached.
    const taken = target.matches("[type=range]") ? /^arrow/ : /^( |enter|arrow\w+)$/;
    if (taken.test(key) && !target.matches("body, canvas")) return;
    const command = [...event.shiftKey ? [`${modifier}shift+${key}`] : [], modifier + key]
      .flatMap((name) => commands().filter(({ keys }) => keys.includes(name)))
      .find(({ applies }) => applies?.() ?? true);
    if (!command) return;
    event.preventDefault();
    event.stopPropagation();
    if (!(event.repeat && command.once)) command.run();
  }, true);
}
