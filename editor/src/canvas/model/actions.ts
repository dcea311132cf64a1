// Everything that can be done to the selection or the view. The keys, the palette, the context menu and the floating
// bar all offer from this list, and only what applies now and the user's rights allow.

import {
  ArrowDown, ArrowUp, ClipboardPaste, Copy, CopyPlus, CornerLeftUp, Eye, EyeOff, Group, ImageUp, IndentDecrease, IndentIncrease, Link, Lock, LockOpen,
  type LucideIcon, Maximize, PanelsTopLeft, Pencil, Redo2, Scissors, TextCursor, Trash2, Undo2, Ungroup, ZoomIn, ZoomOut,
} from "lucide-react";

import { textAround } from "../text/content";
import { startTyping } from "../text/typing";
import { hasCopied, paste } from "./clipboard";
import type { Editor } from "./editor";
import { duplicate, move, mutate, remove, step, wrap, wrapperFor } from "./edits";
import { elementsIn, findBeneath, isBound, isHidden, isLocked, lineage, parentOf, tagOf, type TreeNode } from "./nodes";
import { canHold, fits, isContainer, isFrozen, type Place, placeBeside } from "./places";

export interface Action {
  id: string;
  label: string;
  icon: LucideIcon;
  group: "Content" | "Clipboard" | "Arrange" | "Element" | "History" | "View";
  shortcut?: string;
  run: () => unknown;
}

const ZOOMS = [0.1, 0.25, 0.33, 0.5, 0.67, 0.75, 1, 1.25, 1.5, 2, 3];

/** The link or image that a node is or is in, if its address is the user's to change here. */
export function holderOf(editor: Editor, node: TreeNode, tag: "a" | "img"): TreeNode | undefined {
  const found = lineage(editor.nodes, node).find((above) => tagOf(above) === tag);
  const isFree = found && !isFrozen(editor.nodes, found) && !isBound(found.properties[tag === "a" ? "@href" : "@src"]);
  return isFree && editor.can("site.content.edit") ? found : undefined;
}

function contentActions(editor: Editor, node: TreeNode): (Action | false | undefined)[] {
  const group = "Content";
  const text = editor.can("site.content.edit") ? textAround(editor.nodes, node) : undefined;
  return [
    text && { group, id: "type", label: "Edit text", icon: Pencil, shortcut: "Enter", run: () => startTyping(editor, text) },
    holderOf(editor, node, "img") && { group, id: "image", label: "Change image", icon: ImageUp, run: () => editor.form.set("image") },
    holderOf(editor, node, "a") && { group, id: "link", label: "Change link", icon: Link, run: () => editor.form.set("link") },
  ];
}

function placesAround({ nodes }: Editor, node: TreeNode, parent: TreeNode): Record<"up" | "down" | "out" | "in", Place | undefined> {
  const siblings = elementsIn(nodes, parent);
  const [previous, next] = [siblings[siblings.indexOf(node) - 1], siblings[siblings.indexOf(node) + 1]];
  const fitting = (place?: Place) => (place && fits(nodes, place, tagOf(node), node.id) ? place : undefined);
  return {
    up: previous && { parent, before: previous },
    down: next && placeBeside(nodes, next, "after"),
    out: fitting(placeBeside(nodes, parent, "after")),
    in: fitting(previous && isContainer(nodes, previous) ? { parent: previous } : undefined),
  };
}

function structureActions(editor: Editor, node: TreeNode): (Action | false | undefined)[] {
  const { nodes, selected } = editor;
  const parent = parentOf(nodes, node);
  const pasting: Action = { group: "Clipboard", id: "paste", label: "Paste", icon: ClipboardPaste, shortcut: "Mod+V", run: () => paste(editor) };
  if (!parent || selected.some(({ kind }) => kind === "root")) return [hasCopied() && pasting];

  const isFree = selected.every((each) => !isFrozen(nodes, each));
  const isRemovable = isFree && !selected.some((each) => findBeneath(nodes, each, isLocked));
  const each = (op: "hide" | "show" | "lock" | "unlock") => () => mutate(editor, selected.map(({ id }) => ({ op, nodeId: id })));
  const places = isFree && selected.length === 1 ? placesAround(editor, node, parent) : undefined;
  const moving = (id: keyof NonNullable<typeof places>, label: string, icon: LucideIcon, key: string): Action | undefined => {
    const place = places?.[id];
    return place && { group: "Arrange", id, label, icon, shortcut: `Mod+${key}`, run: () => move(editor, node, place) };
  };
  const inner = elementsIn(nodes, node);
  const unwraps = isRemovable && selected.length === 1 && inner.length > 0 && inner.every((child) => canHold(nodes, parent, tagOf(child)));
  const rename = () => {
    editor.panel.set("layers");
    editor.renaming.set(node.id);
  };
  const group = "Element";
  return [
    isRemovable && { group: "Clipboard", id: "cut", label: "Cut", icon: Scissors, shortcut: "Mod+X", run: () => throughClipboard(editor, "cut") },
    hasCopied() && pasting,
    isFree && { group: "Clipboard", id: "duplicate", label: "Duplicate", icon: CopyPlus, shortcut: "Mod+D", run: () => duplicate(editor) },
    moving("up", "Move up", ArrowUp, "↑"),
    moving("down", "Move down", ArrowDown, "↓"),
    moving("out", "Move out of its parent", IndentDecrease, "←"),
    moving("in", "Move into the previous", IndentIncrease, "→"),
    isFree && !!wrapperFor(editor) && { group: "Arrange", id: "wrap", label: "Wrap in a block", icon: Group, shortcut: "Mod+G", run: () => wrap(editor) },
    unwraps && { group: "Arrange", id: "unwrap", label: "Unwrap", icon: Ungroup, shortcut: "Mod+Shift+G", run: () => mutate(editor, [{ op: "unwrap", nodeId: node.id }]) },
    isFree && { group, id: "rename", label: "Rename", icon: TextCursor, shortcut: "F2", run: rename },
    isFree && { group, id: "hide", shortcut: "Mod+Shift+H", ...(isHidden(node) ? { label: "Show", icon: Eye, run: each("show") } : { label: "Hide", icon: EyeOff, run: each("hide") }) },
    { group, id: "lock", shortcut: "Mod+Shift+L", ...(isLocked(node) ? { label: "Unlock", icon: LockOpen, run: each("unlock") } : { label: "Lock", icon: Lock, run: each("lock") }) },
    isRemovable && { group, id: "delete", label: "Delete", icon: Trash2, shortcut: "Delete", run: () => remove(editor) },
  ];
}

/** Raises the clipboard event, in which alone a page on plain HTTP may write to the clipboard. */
function throughClipboard(editor: Editor, command: "copy" | "cut") {
  setTimeout(() => {
    editor.focusCanvas();
    document.execCommand(command);
  });
}

function zoomBy(editor: Editor, direction: 1 | -1) {
  const zoom = editor.zoom.get();
  const now = zoom === "fit" ? editor.fit.get() : zoom;
  editor.zoom.set((direction > 0 ? ZOOMS.find((next) => next > now + 0.01) : ZOOMS.findLast((next) => next < now - 0.01)) ?? now);
}

function generalActions(editor: Editor): (Action | false)[] {
  const edits = editor.can("site.content.edit") || editor.can("site.structure.edit") || editor.can("site.style.edit");
  const group = "View";
  return [
    edits && { group: "History", id: "undo", label: "Undo", icon: Undo2, shortcut: "Mod+Z", run: () => step(editor, "history_undo") },
    edits && { group: "History", id: "redo", label: "Redo", icon: Redo2, shortcut: "Mod+Shift+Z", run: () => step(editor, "history_redo") },
    { group, id: "zoom-in", label: "Zoom in", icon: ZoomIn, shortcut: "Mod+=", run: () => zoomBy(editor, 1) },
    { group, id: "zoom-out", label: "Zoom out", icon: ZoomOut, shortcut: "Mod+-", run: () => zoomBy(editor, -1) },
    { group, id: "zoom-fit", label: "Zoom to fit", icon: Maximize, shortcut: "Mod+0", run: () => editor.zoom.set("fit") },
    { group, id: "side-by-side", label: "All breakpoints side by side", icon: PanelsTopLeft, shortcut: "0", run: () => editor.sideBySide.set(!editor.sideBySide.get()) },
  ];
}

export function actionsOf(editor: Editor): Action[] {
  const [node, second] = editor.selected;
  const arranges = editor.can("site.structure.edit");
  const parent = node?.parent;
  const all: (Action | false | undefined)[] = [
    ...(node && !second ? contentActions(editor, node) : []),
    node && arranges && { group: "Clipboard", id: "copy", label: "Copy", icon: Copy, shortcut: "Mod+C", run: () => throughClipboard(editor, "copy") },
    ...(node && arranges ? structureActions(editor, node) : []),
    !!parent && arranges && { group: "Arrange", id: "parent", label: "Select parent", icon: CornerLeftUp, shortcut: "Shift+Enter", run: () => editor.select([parent]) },
    ...generalActions(editor),
  ];
  return all.filter((action) => !!action);
}

const turns = new WeakMap<Editor, Promise<unknown>>();
/** Offline, an edit is not shown until the connection is back, and the next must not wait for that. */
const LONGEST_TURN_MS = 600;

/** Does an action if it applies. One that follows another at once sees its outcome, so a held key moves step by step. */
export function perform(editor: Editor, id: string) {
  const run = () => actionsOf(editor).find((action) => action.id === id)?.run();
  const outcome = turns.get(editor)?.then(run) ?? run();
  if (!(outcome instanceof Promise)) return;
  const shown = () => Promise.race([outcome, new Promise((resume) => setTimeout(resume, LONGEST_TURN_MS))]);
  const turn: Promise<unknown> = (turns.get(editor)?.then(shown) ?? shown()).then(() => turns.get(editor) === turn && turns.delete(editor));
  turns.set(editor, turn);
}
