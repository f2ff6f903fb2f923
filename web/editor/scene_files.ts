// Files that go into and come out of the viewer.
import { EXPORT_PATH, LEVEL_PATH } from "../../core/wire/documents.ts";
import { ask } from "../link/api.ts";
import type { Editor } from "./editor.ts";

export const LEVEL_ENDINGS = ".map,.wkt,.gltf,.glb";

export function exportEdits(editor: Editor): Promise<void> {
  return editor.attempt("Exporting…", async () => {
    const href = URL.createObjectURL(await (await ask(EXPORT_PATH)).blob());
    const download = `${editor.state.world.value?.about.name}.edits.json`;
    Object.assign(document.createElement("a"), { href, download }).click();
    URL.revokeObjectURL(href);
  });
}

/** Starts the run again on this level, for everyone. With none, it goes back to the script's own. */
export function useLevel(editor: Editor, file: File | null): Promise<void> {
  return editor.attempt(`Loading ${file?.name ?? "the script's level"}…`, () => {
    return file
      ? ask(LEVEL_PATH, { method: "PUT", body: file }, { name: file.name })
      : ask(LEVEL_PATH, { method: "DELETE" });
  });
}

/** Even a drop that is refused is taken, or the browser would leave the page for the file. */
export function listenForDrops(editor: Editor): void {
  const hover = (event: DragEvent, over: boolean): boolean => {
    if (!event.dataTransfer?.types.includes("Files")) return false;
    event.preventDefault();
    document.body.classList.toggle("dropping", over && editor.mayWrite);
    return true;
  };
  addEventListener("dragover", (event) => hover(event, true));
  addEventListener("dragleave", (event) => hover(event, false));
  addEventListener("drop", (event) => {
    if (!hover(event, false)) return;
    const { files } = event.dataTransfer!;
    if (!editor.mayWrite) editor.failure.value = "This link can only watch. Loading a level needs the edit link.";
    else if (files.length === 1) useLevel(editor, files[0]);
    else editor.failure.value = "Drop one file at a time. Save a glTF that has separate buffers as one .glb.";
  });
}
