import type { VNode } from "preact";
import { Icon } from "../panels/icon.tsx";
import type { Editor } from "./editor.ts";
import type { SaveState } from "./scene_document.ts";
import { exportEdits, LEVEL_ENDINGS, useLevel } from "./scene_files.ts";
import type { Workbench } from "./workbench.ts";

const MENU = "scene-menu";
const SAVE_STATES: Record<SaveState, [name: string, meaning: string]> = {
  connecting: ["Opening…", "The edits are being fetched."],
  saved: ["Saved", "All your edits are on the server's disk."],
  saving: ["Saving…", "Your latest edits are on their way to the server's disk."],
  offline: ["Offline", "Go on editing. Your edits are merged when the server is back."],
  failed: ["Not saved", "The server cannot keep your latest edits."],
};

export function SaveStatus({ editor }: { editor: Editor }): VNode {
  const state = editor.scene.value?.saveState ?? "connecting";
  const [name, meaning] = SAVE_STATES[state];
  return <span class={`chip save ${state}`} title={meaning} aria-live="polite">{name}</span>;
}

/** What can be done with the scene as a whole. */
export function SceneMenu({ bench: { editor, restart } }: { bench: Workbench }): VNode {
  const scene = editor.scene.value;
  const level = scene?.notes.value?.level ?? null;
  const revert = (): void => {
    editor.change(scene!.entries.map(([key]) => [key, undefined]));
    if (level === null) restart();
    else useLevel(editor, null);
  };
  const chooseLevel = (): void => {
    const input = Object.assign(document.createElement("input"), { type: "file", accept: LEVEL_ENDINGS });
    input.onchange = () => input.files?.[0] && useLevel(editor, input.files[0]);
    input.click();
  };
  return (
    <>
      <button type="button" class="icon menu" aria-label="Scene menu" title="Scene menu" popovertarget={MENU}>
        <Icon name="menu" />
      </button>
      <div id={MENU} class="card popup scene-menu" popover="auto">
        <Item label="Export the edits" run={() => exportEdits(editor)}>A file for incarna run --edits</Item>
        {editor.mayWrite && (
          <>
            <Item label="Load a level…" run={chooseLevel}>Or drop a .map, .wkt, .gltf or .glb on the page</Item>
            {level !== null && (
              <Item label="Use the script's level" run={() => useLevel(editor, null)}>{`In place of ${level}`}</Item>
            )}
            <Item label="Restart the run" run={restart}>The edits stay</Item>
            <Item label="Revert to the script" run={revert} disabled={!scene || (!scene.edits.size && level === null)}>
              Clears everyone's edits and restarts. Undo brings them back
            </Item>
          </>
        )}
      </div>
    </>
  );
}

interface ItemProps {
  label: string;
  children: string;
  disabled?: boolean;
  run(): void;
}

function Item({ label, children, disabled, run }: ItemProps): VNode {
  return (
    <button type="button" disabled={disabled} onClick={run} popovertarget={MENU} popovertargetaction="hide">
      {label}
      <span class="note">{children}</span>
    </button>
  );
}
