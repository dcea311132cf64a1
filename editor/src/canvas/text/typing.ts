// Typing in an element of the canvas.
//
// While it lasts, the element is the user's: paints pass over it. Each pause sends the content with what it was before,
// and the server merges that with whatever others wrote. Their words are taken in only when nothing is on its way, so
// the browser never merges text.

import { isTypingHeldBack, onFlush, send } from "../../data";
import { randomId } from "../../data/outbox-storage";
import { createStore } from "../../kit/store";
import type { Editor } from "../model/editor";
import type { TreeNode } from "../model/nodes";
import { morphChildren } from "../view/morph";
import { byUid } from "../view/rendering";
import type { Point, Surface } from "../view/surface";
import { type Caret, caretIn, carryCaret, placeCaret } from "./caret";
import { fenceOff, isTypable, removesFixture, typedIn } from "./content";
import { typingKeys } from "./keys";

const PAUSE_MS = 350;
const LONGEST_WAIT_MS = 2_000;

/** An element whose words are still on their way is typed in by the same typist again. */
const typists = new WeakMap<Element, Typing>();

/** `at` puts the caret where the user pointed. Without it all the text is selected. */
export function startTyping(editor: Editor, node: TreeNode, at?: Point) {
  const { surface } = editor;
  const shown = surface?.findAll(node.id) ?? [];
  const element = shown.find((element) => editor.clicked && element.contains(editor.clicked)) ?? shown[0];
  if (!surface || !element) return;
  editor.select([node.id], { scroll: !at });
  const typing = typists.get(element) ?? new Typing(editor, surface, element, node.id);
  typists.set(element, typing);
  typing.begin(at);
}

export class Typing {
  /** Counts the caret's moves, for the bar that shows the formatting there. */
  readonly caretMoves = createStore(0);
  /** The content as it was last sent or taken in. */
  private known: string;
  private readonly hasHardSpaces: boolean;
  private readonly queue = `typing ${randomId()}`;
  private readonly stops: (() => void)[];
  private unanswered = 0;
  private savedAt = 0;
  private isComposing = false;
  private pause?: ReturnType<typeof setTimeout>;
  private unsavedSince?: number;
  private active?: AbortController;

  constructor(
    private readonly editor: Editor,
    readonly surface: Surface,
    readonly element: HTMLElement,
    readonly id: string,
  ) {
    fenceOff(editor.nodes, element);
    this.hasHardSpaces = element.textContent.includes("\u00a0");
    this.known = this.contentOf(element);
    surface.held.add(element);
    this.stops = [onFlush(() => this.save()), editor.rendering.state.subscribe(() => this.catchUp()), surface.aroundPaint(() => this.holdStill())];
  }

  begin(at?: Point) {
    const { element, surface } = this;
    this.active?.abort();
    this.active = new AbortController();
    const options = { signal: this.active.signal };
    const arranges = this.editor.can("site.structure.edit");
    element.addEventListener("beforeinput", (event) => removesFixture(this.editor.nodes, element, event, arranges) && event.preventDefault(), options);
    element.addEventListener("input", () => this.changed(), options);
    element.addEventListener("keydown", (event) => typingKeys(this.editor, this, event), options);
    element.addEventListener("paste", (event) => this.pasteText(event), options);
    element.addEventListener("compositionstart", () => (this.isComposing = true), options);
    element.addEventListener("compositionend", () => ((this.isComposing = false), this.changed()), options);
    surface.document.addEventListener("selectionchange", () => this.caretMoves.set(this.caretMoves.get() + 1), options);
    // The bar's own controls take the focus for a moment. Anything else ends the typing.
    document.addEventListener("focusin", ({ target }) => target instanceof Element && !target.closest("iframe, [data-keeps-typing]") && this.end(), options);
    element.contentEditable = "true";
    this.focus();
    const selection = surface.document.getSelection();
    const pointed = at && surface.document.caretPositionFromPoint?.(at.x, at.y);
    if (pointed && element.contains(pointed.offsetNode)) selection?.collapse(pointed.offsetNode, pointed.offset);
    else selection?.selectAllChildren(element);
    this.editor.typing.set(this);
  }

  focus() {
    this.surface.window.focus();
    this.element.focus({ preventScroll: true });
  }

  end() {
    if (!this.active) return;
    this.active.abort();
    this.active = undefined;
    this.isComposing = false;
    this.save();
    const hadFocus = document.activeElement === this.surface.frame;
    this.element.removeAttribute("contenteditable");
    this.surface.document.getSelection()?.removeAllRanges();
    this.editor.typing.set(undefined);
    this.editor.form.set(undefined);
    if (hadFocus) this.editor.focusCanvas();
    this.catchUp();
  }

  changed() {
    this.unsavedSince ??= Date.now();
    isTypingHeldBack.set(true);
    clearTimeout(this.pause);
    const wait = Date.now() - this.unsavedSince > LONGEST_WAIT_MS ? 0 : PAUSE_MS;
    this.pause = setTimeout(() => this.isComposing || this.save(), wait);
    this.surface.moved();
  }

  save() {
    clearTimeout(this.pause);
    if (this.unsavedSince === undefined) return;
    this.unsavedSince = undefined;
    const [baseHtml, html] = [this.known, this.contentOf(this.element)];
    if (html === baseHtml) this.catchUp();
    else void this.deliver(baseHtml, html);
    isTypingHeldBack.set(false);
  }

  private async deliver(baseHtml: string, html: string) {
    this.known = html;
    this.unanswered++;
    const typed = this.element.textContent.replaceAll("\u00a0", " ");
    const options = { baseSeq: 0, ownBase: "baseHtml", coalesce: this.queue, typed };
    const saved = await send("site_replace_node_html", { nodeId: this.id, baseHtml, html }, options).catch(() => undefined);
    this.savedAt = Math.max(this.savedAt, saved?.seq ?? 0);
    await this.editor.shown(this.savedAt);
    this.unanswered--;
    this.catchUp();
  }

  private contentOf(element: Element): string {
    return typedIn(this.editor.nodes, element, this.hasHardSpaces);
  }

  /** Takes in what the server has, if nothing of the user's is still on its way there. */
  private catchUp() {
    const { editor, element } = this;
    const isBehind = (editor.rendering.state.get().seq ?? 0) < this.savedAt;
    if (this.unsavedSince !== undefined || this.unanswered > 0 || this.isComposing || isBehind || typists.get(element) !== this) return;
    if (!this.active) return this.release();

    const node = editor.nodes.get(this.id);
    const model = editor.rendering.page.querySelector(byUid(this.id))?.cloneNode(true) as Element | undefined;
    if (!node || !model || !isTypable(editor.nodes, node)) return this.end();
    fenceOff(editor.nodes, model);
    const content = this.contentOf(model);
    if (content === this.known) return;
    const [caret, before] = [caretIn(element), element.textContent];
    morphChildren(element, model, () => false);
    if (caret) placeCaret(element, carryCaret(caret, before, element.textContent));
    this.known = content;
    this.surface.moved();
  }

  private release() {
    typists.delete(this.element);
    this.stops.forEach((stop) => stop());
    this.surface.held.delete(this.element);
    this.surface.restore(this.id);
  }

  /** Keeps the element, its caret and its place on the screen through a paint, whatever moves around it. */
  private holdStill(): () => void {
    const { element, surface } = this;
    if (!this.active) return () => {};
    const [caret, top] = [caretIn(element), element.getBoundingClientRect().top];
    const hadFocus = document.activeElement === surface.frame;
    return () => {
      if (!element.isConnected) surface.find(this.id)?.replaceWith(element);
      if (!element.isConnected) return queueMicrotask(() => this.end());
      if (hadFocus) this.regain(caret);
      surface.window.scrollBy({ top: element.getBoundingClientRect().top - top, behavior: "instant" });
    };
  }

  private regain(caret?: Caret) {
    if (this.surface.document.activeElement === this.element) return;
    this.focus();
    if (caret) placeCaret(this.element, caret);
  }

  private pasteText(event: ClipboardEvent) {
    event.preventDefault();
    const lines = event.clipboardData?.getData("text/plain").split(/\r?\n/) ?? [];
    lines.forEach((line, index) => {
      if (index > 0) this.surface.document.execCommand("insertLineBreak");
      this.surface.document.execCommand("insertText", false, line);
    });
  }
}
