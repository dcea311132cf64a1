// Files that are dropped or pasted onto the canvas go into the library, and then into the page.

import { toast, toastError } from "../../kit";
import { mediaBlock } from "../insert/site-blocks";
import type { Editor } from "../model/editor";
import { insertAt, insertNearSelection } from "../model/edits";
import type { Cargo } from "./drag";
import { canvasDrop } from "./drop";
import type { Surface } from "./surface";

export const takesFiles = (editor: Editor) => editor.can("site.structure.edit") && editor.can("media.write");

export async function addFiles(editor: Editor, files: File[], insert = (html: string) => insertNearSelection(editor, html, "after")) {
  toast(files.length === 1 ? `Uploading ${files[0]?.name}` : `Uploading ${files.length} files`);
  try {
    const { upload } = await import("../../media/uploads");
    const added = await Promise.all(files.map((file) => upload(file)));
    const html = added.map((file) => (file ? mediaBlock(file).html : "")).join("");
    if (html) insert(html);
  } catch (error) {
    toastError(error);
  }
}

export function followFiles(editor: Editor, surface: Surface, signal: AbortSignal) {
  const cargo: Cargo = { label: "Upload", tag: "img", land: () => {} };
  const aim = (event: DragEvent) => {
    // Otherwise the browser leaves the editor for the file.
    event.preventDefault();
    if (!takesFiles(editor) || !event.dataTransfer?.types.includes("Files")) return undefined;
    const at = surface.toOuter({ x: event.clientX, y: event.clientY });
    return { cargo, at, drop: canvasDrop(editor, surface).dropAt(cargo, at) };
  };
  surface.document.addEventListener("dragover", (event) => editor.drag.set(aim(event)), { signal });
  surface.document.addEventListener("dragleave", ({ relatedTarget }) => relatedTarget ?? editor.drag.set(undefined), { signal });
  surface.document.addEventListener("drop", (event) => {
    const place = aim(event)?.drop?.place;
    editor.drag.set(undefined);
    if (place) void addFiles(editor, [...(event.dataTransfer?.files ?? [])], (html) => void insertAt(editor, place, html));
  }, { signal });
}
