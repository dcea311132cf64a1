// What the pointer does on a surface: hover, select, drag, and open text or the context menu.

import { toast } from "../../kit";
import { holderOf } from "../model/actions";
import type { Breakpoint, Editor } from "../model/editor";
import { move } from "../model/edits";
import { nameOf } from "../model/naming";
import { lineage, tagOf, type TreeNode } from "../model/nodes";
import { isFrozen } from "../model/places";
import { showsBinding, textAround } from "../text/content";
import { startTyping } from "../text/typing";
import { type Cargo, watchDrag } from "./drag";
import { followFiles } from "./files";
import { offerItsDocument, templatePartAt } from "./foreign";
import { elementAt, type Hit, hitOf } from "./geometry";
import { byUid } from "./rendering";
import type { Surface } from "./surface";

/** How the page differs while it is edited. None of it changes the layout of anything that has content. */
const EDITING_CSS = `
  html { scroll-behavior: auto !important; scrollbar-width: thin; }
  body { user-select: none; -webkit-user-select: none; }
  body, body * { cursor: default !important; }
  iframe { pointer-events: none !important; }
  [contenteditable="true"], [contenteditable="true"] * { cursor: text !important; user-select: text !important; -webkit-user-select: text !important; outline: none !important; }
  :where(div, section, article, main, header, footer, nav, ul, ol)[uid]:where(:empty:not([class], [style], [id])), section[uid]:empty {
    min-height: 72px; outline: 1px dashed #8b93c9; outline-offset: -3px; background: #8b93c914;
  }
  [uid\\:outlet]::before { content: "Content goes here"; display: block; font: 1rem / 6rem system-ui; text-align: center; opacity: 0.55; }
  :where(p, h1, h2, h3, h4, h5, h6, li):where([uid]:empty) { min-height: 1lh; }`;

/** For someone who may only change content, the text, link or image at a node. */
export function contentAt(editor: Editor, node: TreeNode): TreeNode | undefined {
  const text = editor.can("site.content.edit") ? textAround(editor.nodes, node) : undefined;
  return holderOf(editor, node, "img") ?? text ?? holderOf(editor, node, "a");
}

/** A bold word is reached through its paragraph, so that a click on text selects the text. */
function textFirst({ nodes, selected }: Editor, node: TreeNode): TreeNode {
  const text = tagOf(node) === "a" ? undefined : textAround(nodes, node);
  return !text || selected.some((each) => lineage(nodes, each).includes(text)) ? node : text;
}

export function isClientMode(editor: Editor): boolean {
  return editor.can("site.content.edit") && !editor.can("site.structure.edit") && !editor.can("site.style.edit");
}

export function cargoOf(editor: Editor, node: TreeNode): Cargo | undefined {
  if (node.kind === "root" || !editor.can("site.structure.edit") || isFrozen(editor.nodes, node)) return undefined;
  return { label: nameOf(node), tag: tagOf(node), nodeId: node.id, land: (place) => void move(editor, node, place) };
}

/** The frame that the wheel is turning. Side by side, the others follow it. */
let scrolledLast: Surface | undefined;

function scrollOthers(editor: Editor, leader: Surface) {
  const rangeOf = ({ document, window }: Surface) => Math.max(1, document.documentElement.scrollHeight - window.innerHeight);
  for (const other of editor.surfaces.get().values()) {
    if (other !== leader) other.window.scrollTo({ top: (leader.window.scrollY / rangeOf(leader)) * rangeOf(other), behavior: "instant" });
  }
}

/** Listens until the function that it gives is called. */
export function followPointer(editor: Editor, surface: Surface, breakpoint: Breakpoint): () => void {
  const abort = new AbortController();
  const on = <Type extends keyof DocumentEventMap>(type: Type, listener: (event: DocumentEventMap[Type]) => void) =>
    surface.document.addEventListener(type, listener, { signal: abort.signal, passive: false });
  const pointOf = ({ clientX, clientY }: MouseEvent) => ({ x: clientX, y: clientY });
  const isTypedIn = ({ target }: Event) => editor.typing.get()?.element.contains(target as Node) ?? false;

  function hitAt(event: MouseEvent): Hit | undefined {
    const hit = hitOf(editor.nodes, elementAt(surface, pointOf(event)));
    const node = hit && (isClientMode(editor) ? contentAt(editor, hit.node) : textFirst(editor, hit.node));
    return hit && node && { node, element: (node !== hit.node && hit.element.closest(byUid(node.id))) || hit.element };
  }

  function choose(hit: Hit | undefined, adds: boolean) {
    const others = adds ? editor.selection.get().filter((id) => id !== hit?.node.id) : [];
    const isDeselected = adds && others.length < editor.selection.get().length;
    editor.clicked = hit?.element;
    editor.breakpoint.set(breakpoint);
    editor.select(hit && !isDeselected ? [hit.node.id, ...others] : others, { scroll: false });
  }

  surface.override("editing", EDITING_CSS);
  followFiles(editor, surface, abort.signal);
  on("pointermove", (event) => {
    if (editor.drag.get()) return;
    const hit = isTypedIn(event) ? undefined : hitAt(event);
    const shared = (hit?.node.kind ?? "root") === "root" ? templatePartAt(event.target as Element) : undefined;
    const element = shared ?? hit?.element;
    if (element !== editor.hovered.get()?.element) editor.hovered.set(element && { id: shared ? undefined : hit?.node.id, element });
  });
  on("pointerout", ({ relatedTarget }) => {
    if (relatedTarget) return;
    scrolledLast = undefined;
    editor.hovered.set(undefined);
  });
  // The focus stays outside the frame, where the keys are handled.
  on("mousedown", (event) => isTypedIn(event) || event.preventDefault());
  on("pointerdown", (event) => {
    if (isTypedIn(event) || event.clientX >= surface.document.documentElement.clientWidth) return;
    scrolledLast = undefined;
    editor.typing.get()?.end();
    editor.focusCanvas();
    const hit = hitAt(event);
    const [selected] = editor.selected;
    if (event.button !== 0) return void (hit && editor.selection.get().includes(hit.node.id) ? undefined : choose(hit, false));
    // Pressing inside the selection drags all of it. If the pointer stays, it selects what is under it.
    const isInside = hit && selected && selected.kind !== "root" && !event.shiftKey && lineage(editor.nodes, hit.node).includes(selected);
    const dragged = isInside ? selected : hit?.node;
    if (isInside) surface.document.addEventListener("pointerup", () => editor.drag.get() ?? choose(hit, false), { once: true, capture: true });
    else choose(hit, event.shiftKey);
    const cargo = dragged && cargoOf(editor, dragged);
    if (cargo) watchDrag(editor, event, cargo, (point) => surface.toOuter(point));
  });
  on("click", (event) => {
    const text = isClientMode(editor) && !isTypedIn(event) ? hitAt(event)?.node : undefined;
    if (text && textAround(editor.nodes, text) === text && tagOf(text) !== "a") startTyping(editor, text, pointOf(event));
  });
  on("dblclick", (event) => {
    if (isTypedIn(event)) return;
    const element = elementAt(surface, pointOf(event));
    if (offerItsDocument(element)) return;
    const node = hitOf(editor.nodes, element)?.node;
    if (!node || !editor.can("site.content.edit")) return;
    const text = textAround(editor.nodes, node);
    if (holderOf(editor, node, "img")) editor.form.set("image");
    else if (text) startTyping(editor, text, pointOf(event));
    else if (isFrozen(editor.nodes, node)) toast("This is locked", { tone: "danger", description: "It cannot change until it is unlocked." });
    else if (showsBinding(editor.nodes, node)) toast("This text is filled in from content", { description: "Change it in the entry or setting that it comes from." });
  });
  on("contextmenu", (event) => {
    if (isTypedIn(event)) return;
    event.preventDefault();
    const { x, y } = surface.toOuter(pointOf(event));
    editor.stage?.dispatchEvent(new MouseEvent("contextmenu", { bubbles: true, clientX: x, clientY: y }));
  });
  on("wheel", (event) => {
    const { ctrlKey, metaKey, deltaX, deltaY } = event;
    if (!ctrlKey && !metaKey) return void (scrolledLast = surface);
    event.preventDefault();
    editor.stage?.dispatchEvent(new WheelEvent("wheel", { ctrlKey: true, deltaX, deltaY }));
  });
  on("scroll", () => scrolledLast === surface && scrollOthers(editor, surface));
  return () => abort.abort();
}
