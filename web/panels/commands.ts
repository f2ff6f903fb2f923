import type { Control } from "../../core/wire/viewer_messages.ts";
import type { ViewerState } from "../model/viewer_state.ts";

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16, "max"] as const;

/** Something the user can do, by button or by key. */
export interface Command {
  label: string;
  /** As in `KeyboardEvent.key`, in lower case. The first is the one shown. */
  keys: readonly string[];
  run(): void;
}

export type Commands =
  & Record<"play" | "step" | "slower" | "faster" | "restart" | "walls" | "names" | "frame" | "deselect", Command>
  & { setSpeed(speed: number | "max"): void };

export function createCommands(state: ViewerState, send: (control: Control) => void, frame: () => void): Commands {
  const control = (message: Control): void => {
    if (state.canControl) send(message);
  };
  const setSpeed = (speed: number | "max" | undefined): void => {
    if (speed !== undefined) control({ type: "speed", speed });
  };
  const rate = (speed: number | "max"): number => speed === "max" ? Infinity : speed;
  const current = (): number => rate(state.status.value.speed);
  return {
    setSpeed,
    play: { label: "Play", keys: [" "], run: () => control({ type: state.status.value.playing ? "pause" : "play" }) },
    step: { label: "Step", keys: ["."], run: () => control({ type: "step" }) },
    slower: { label: "Slower", keys: ["-"], run: () => setSpeed(SPEEDS.findLast((speed) => rate(speed) < current())) },
    faster: { label: "Faster", keys: ["+", "="], run: () => setSpeed(SPEEDS.find((speed) => rate(speed) > current())) },
    restart: { label: "Restart", keys: ["r"], run: () => control({ type: "restart" }) },
    walls: { label: "Full walls", keys: ["w"], run: () => state.fullWalls.value = !state.fullWalls.value },
    names: { label: "Names", keys: ["n"], run: () => state.showNames.value = !state.showNames.value },
    frame: { label: "Frame", keys: ["f"], run: frame },
    deselect: { label: "Close", keys: ["escape"], run: () => state.selected.value = null },
  };
}

export function listenForKeys({ setSpeed: _, ...commands }: Commands): void {
  document.addEventListener("keydown", (event) => {
    const target = event.target as HTMLElement;
    if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input, textarea")) return;
    // The space bar already presses whichever control the keyboard has reached.
    if (event.key === " " && target.matches("button, select, summary")) return;
    const command = Object.values(commands).find(({ keys }) => keys.includes(event.key.toLowerCase()));
    if (!command) return;
    event.preventDefault();
    command.run();
  });
}
