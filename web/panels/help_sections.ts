import type { Workbench } from "../editor/workbench.ts";
import type { Commands } from "./commands.ts";
import type { HelpSections } from "./help_sheet.tsx";

/** What this link can do. Keys come from the commands themselves, so the sheet cannot fall behind them. */
export function helpSections(commands: Commands, bench: Workbench | null): HelpSections {
  const { play, step, slower, faster, restart, plan, walls, names, frame, deselect, help } = commands;
  const camera = [["Orbit", "Drag"], ["Pan", "Right-drag"], ["Zoom", "Scroll"]] as const;
  const view = { View: [...camera, plan, walls, names, frame, help] };
  if (!bench) return view;
  const { select, wall, region, floor, door, person, palette, entities, place, ...edit } = bench.commands;
  const inspect = {
    Inspect: [
      ["Select", "Click"],
      ["Select a region or floor", "Double-click"],
      entities,
      deselect,
      commands.believed,
      commands.dock,
      ...bench.editor.mayWrite ? [commands.takeOver] : [],
    ],
  } satisfies HelpSections;
  if (!bench.editor.mayWrite) return { ...view, ...inspect };
  const { rewind, stepBack, back, ahead, previousMark, nextMark, start, end, fork, leave } = commands;
  return {
    Build: [select, wall, region, floor, door, person, palette, place, ["Place several", "Shift+click"]],
    Edit: [
      ["Move", "Drag, arrow keys"],
      ["Without snapping", "Alt+drag"],
      ["Straight walls", "Shift+drag"],
      edit.turnLeft,
      edit.turnRight,
      edit.duplicate,
      edit.remove,
      edit.undo,
      edit.redo,
    ],
    ...view,
    Run: [play, step, slower, faster, restart],
    Recording: [rewind, stepBack, back, ahead, previousMark, nextMark, start, end, fork, leave],
    ...inspect,
  };
}
