import type { ViewerState } from "../model/viewer_state.ts";
import type { SceneView } from "../scene/scene_view.ts";
import { Editor } from "./editor.ts";
import { createEditorCommands, type EditorCommands } from "./editor_commands.ts";
import { Gestures } from "./gestures.ts";
import { listenForDrops } from "./scene_files.ts";

/** The editor, with the ways of working it. */
export interface Workbench {
  editor: Editor;
  commands: EditorCommands;
  /** Null where the world cannot be drawn. */
  gestures: Gestures | null;
}

export function createWorkbench(state: ViewerState, view: SceneView | null, mayWrite: boolean): Workbench {
  const editor = new Editor(state, mayWrite);
  const gestures = view && new Gestures(editor, view);
  listenForDrops(editor);
  return { editor, gestures, commands: createEditorCommands(editor, gestures) };
}
