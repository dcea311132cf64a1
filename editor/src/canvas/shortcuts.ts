// The editor's keys and clipboard, wherever the focus is but in a field, a menu or a dialog.

import { useEffect } from "react";

import { toast } from "../kit";
import { actionsOf, perform } from "./model/actions";
import { copy, paste } from "./model/clipboard";
import type { Editor } from "./model/editor";
import { remove } from "./model/edits";
import { addFiles, takesFiles } from "./view/files";

const NAMES: Record<string, string> = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→" };
const ALIASES: Record<string, string> = { Backspace: "Delete", "Mod+Y": "Mod+Shift+Z", "Mod++": "Mod+=", "Mod+Shift++": "Mod+=" };
/** The browser raises clipboard events for these. */
const CLIPBOARD = new Set(["Mod+C", "Mod+X", "Mod+V"]);
/** Asked for by id when their turn comes, since the previous step may be what makes them apply. */
const MOVES: Record<string, string> = { "Mod+↑": "up", "Mod+↓": "down", "Mod+←": "out", "Mod+→": "in" };
const TAKES_KEYS = "input, textarea, select, [contenteditable], [role=dialog], [role=menu], [role=listbox], [role=slider]";

/** Like "Mod+Shift+G", as actions name their keys. */
export function shortcutOf({ key, ctrlKey, metaKey, shiftKey, altKey }: Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey" | "shiftKey" | "altKey">): string {
  const name = NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  return [(ctrlKey || metaKey) && "Mod", altKey && "Alt", shiftKey && "Shift", name].filter(Boolean).join("+");
}

const isElsewhere = ({ target, defaultPrevented }: Event) => defaultPrevented || (target instanceof Element && !!target.closest(TAKES_KEYS));

/** `others` are further keys of the screen, such as those that open panels. */
export function useShortcuts(editor: Editor, others: Record<string, () => void>) {
  useEffect(() => {
    const abort = new AbortController();
    const options = { signal: abort.signal };
    const onKey = (event: KeyboardEvent) => {
      if (isElsewhere(event)) return;
      const keys = ALIASES[shortcutOf(event)] ?? shortcutOf(event);
      const isButton = event.target instanceof Element && event.target.closest("button, a, summary");
      if (CLIPBOARD.has(keys) || (isButton && keys.endsWith("Enter"))) return;
      const id = MOVES[keys] ?? actionsOf(editor).find(({ shortcut }) => shortcut === keys)?.id;
      const handle = keys === "Mod+S" ? () => toast("Every change is saved as you make it") : id ? () => perform(editor, id) : others[keys];
      if (!handle) return;
      event.preventDefault();
      handle();
    };
    const onClipboard = (event: ClipboardEvent) => {
      const focus = document.activeElement;
      const isOnWords = event.type !== "paste" && getSelection()?.isCollapsed === false && focus !== editor.stage;
      if (focus?.closest(TAKES_KEYS) || isOnWords || !editor.can("site.structure.edit")) return;
      event.preventDefault();
      const files = event.type === "paste" && takesFiles(editor) && !event.clipboardData?.getData("text/plain") ? [...(event.clipboardData?.files ?? [])] : [];
      if (files.length > 0) return void addFiles(editor, files);
      if (event.type === "paste") return paste(editor, event.clipboardData);
      if (!actionsOf(editor).some(({ id }) => id === event.type)) return;
      copy(editor, event.clipboardData);
      if (event.type === "cut") void remove(editor);
    };
    document.addEventListener("keydown", onKey, options);
    for (const type of ["copy", "cut", "paste"] as const) document.addEventListener(type, onClipboard, options);
    return () => abort.abort();
  }, [editor, others]);
}
