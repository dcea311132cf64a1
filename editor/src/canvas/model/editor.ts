// One open document's editor: its draft, its rendering, what is selected, and the one way to send an edit.

import { createContext, useContext } from "react";

import { type Capability, type Frame, isErasure, onFrame, send, session, streamIsLive, type ToolInput, type ToolName, type ToolOutput } from "../../data";
import { createStore, useStore } from "../../kit/store";
import type { Typing } from "../text/typing";
import type { Drag } from "../view/drag";
import { reveal } from "../view/geometry";
import { byUid, Rendering } from "../view/rendering";
import type { Surface } from "../view/surface";
import { type Draft, followDraft, type FollowedDraft } from "./draft";
import { isElement, lineage, type Nodes, tagOf, type TreeNode } from "./nodes";

export type Breakpoint = ToolOutput<"site_list_breakpoints">["breakpoints"][number];
type SendOptions = Partial<Parameters<typeof send>[2]>;

/** Where someone else's change landed. */
export interface Flash {
  seq: number;
  actor: Frame["actor"];
  nodeIds: string[];
}

const FLASH_MS = 1_800;
/** Up to this width a panel lies over the canvas. */
const NARROW_PX = 1_000;
const RETRY_MS = 3_000;
/** However slow the server, and in a hidden tab, the views around the canvas wait no longer for it. */
const CANVAS_FIRST_MS = 150;
const FLASHED_NODES = 12;
const NO_NODES: Nodes = new Map();

export class Editor {
  readonly draft: FollowedDraft;
  readonly rendering: Rendering;
  /** The first is the one that the inspector shows. */
  readonly selection = createStore<readonly string[]>([]);
  /** Without an id, the element belongs to a template. */
  readonly hovered = createStore<{ id?: string; element?: Element } | undefined>(undefined);
  /** The repeat of a looped node that was clicked. */
  clicked?: Element;
  readonly breakpoint = createStore<Breakpoint>({ id: "desktop", label: "Desktop", width: 1440 });
  /** Those to choose from. */
  readonly breakpoints = createStore<Breakpoint[]>([]);
  readonly sideBySide = createStore(false);
  readonly zoom = createStore<number | "fit">("fit");
  /** The scale that "fit" comes to. */
  readonly fit = createStore(1);
  /** By breakpoint id. */
  readonly surfaces = createStore<ReadonlyMap<string, Surface>>(new Map());
  /** The id of the open side panel. */
  readonly panel = createStore<string | undefined>(innerWidth > NARROW_PX ? "layers" : undefined);
  readonly typing = createStore<Typing | undefined>(undefined);
  readonly drag = createStore<Drag | undefined>(undefined);
  /** The small form that is open on the floating bar. */
  readonly form = createStore<"link" | "image" | undefined>(undefined);
  readonly renaming = createStore<string | undefined>(undefined);
  readonly flashes = createStore<readonly Flash[]>([]);
  /** The element that takes the canvas's keys. */
  stage?: HTMLElement | null;
  /** Where Ctrl+Z stops: when this tab first opened the document. It would otherwise go on to undo the page's creation. */
  openedAt?: number;
  private landed: Flash[] = [];
  /** Set from the frame of someone else's change until the canvas has painted it. */
  private painting?: Promise<void>;

  /** The view starts as `previous` left it. */
  constructor(readonly documentId: string, previous?: Editor) {
    if (previous) {
      this.panel.set(previous.panel.get());
      this.breakpoint.set(previous.breakpoint.get());
      this.sideBySide.set(previous.sideBySide.get());
      this.zoom.set(previous.zoom.get());
    }
    this.draft = followDraft(documentId, (frame, before, changed) => this.noteLanding(frame, before, changed));
    this.rendering = new Rendering({ documentId });
  }

  /** Loads and follows until the function that it gives is called. */
  start(): () => void {
    const stops = [
      // First, so that whatever else hears of the frame can wait for the paint.
      onFrame((frame) => (frame.documents.length > 0 || isErasure(frame)) && this.repaint(frame)),
      this.draft.start(),
      streamIsLive.subscribe(() => streamIsLive.get() && void this.rendering.refresh()),
      this.draft.subscribe(() => this.noteOpening()),
      this.draft.subscribe(() => this.forgetRemoved()),
      this.selection.subscribe(() => this.unfold()),
      this.rendering.state.subscribe(() => this.flashLanded()),
    ];
    void this.rendering.refresh();
    const retry = setInterval(() => this.rendering.state.get().error && streamIsLive.get() && void this.rendering.refresh(), RETRY_MS);
    return () => {
      clearInterval(retry);
      this.typing.get()?.end();
      stops.forEach((stop) => stop());
    };
  }

  get nodes(): Nodes {
    return this.draft.get().draft?.nodes ?? NO_NODES;
  }

  /** The event that what is on screen reflects. */
  get seq(): number {
    return this.draft.position.get();
  }

  get selected(): TreeNode[] {
    return this.selection.get().flatMap((id) => this.nodes.get(id) ?? []);
  }

  /** The frame of the chosen breakpoint. */
  get surface(): Surface | undefined {
    return this.surfaces.get().get(this.breakpoint.get().id);
  }

  /** The document and the stylesheets that it uses: what is edited from here. */
  get documentIds(): string[] {
    return [this.documentId, ...this.rendering.stylesheets.keys()];
  }

  concerns = ({ documents }: Frame): boolean => documents.some(({ id }) => this.documentIds.includes(id));

  can(capability: Capability): boolean {
    return session.get()?.capabilities.includes(capability) ?? false;
  }

  /** Selects nodes and scrolls to the first. Without `scroll`, the frame that the user is working in stays still. */
  select(ids: readonly string[], { scroll = true } = {}) {
    if (ids[0] !== this.typing.get()?.id) this.typing.get()?.end();
    if (ids.join() !== this.selection.get().join()) this.form.set(undefined);
    this.selection.set(ids.filter((id) => this.nodes.has(id)));
    const [first] = this.selected;
    const others = [...this.surfaces.get().values()].filter((surface) => scroll || surface !== this.surface);
    if (first) for (const surface of others) reveal(surface, this.nodes, first);
  }

  showBreakpoint(breakpoint: Breakpoint) {
    this.typing.get()?.end();
    this.breakpoint.set(breakpoint);
    this.sideBySide.set(false);
  }

  focusCanvas() {
    this.stage?.focus({ preventScroll: true });
  }

  /**
   * Sends an edit through the outbox, based on what is on screen. It resolves once the draft and the canvas show the
   * edit, or with nothing if it was refused, which the user has then been told.
   */
  async run<Name extends ToolName>(tool: Name, input: ToolInput<Name>, options: SendOptions = {}): Promise<ToolOutput<Name> | undefined> {
    this.typing.get()?.save();
    try {
      const result = await send(tool, input, { ...options, baseSeq: options.baseSeq ?? this.seq });
      await this.shown(result.seq);
      return result;
    } catch (error) {
      if (options.quiet) throw error;
      return undefined;
    }
  }

  /** Resolves once the draft and the canvas have reached a seq. */
  async shown(seq: number) {
    await Promise.all([this.draft.reached(seq), (this.rendering.state.get().seq ?? 0) < seq && this.rendering.refresh()]);
  }

  /** Shows CSS on the canvas without saving it, as while a value is dragged. An empty string ends the preview. */
  previewCss(css: string) {
    for (const surface of this.surfaces.get().values()) surface.override("preview", css);
  }

  /** Does work now, or if the canvas is about to show someone else's change, after that. */
  afterPaint(work: () => void) {
    if (this.painting) void this.painting.then(work);
    else work();
  }

  private repaint({ actor }: Frame) {
    // The server knows what the page is made from, and answers with nothing if none of that changed.
    const patched = this.rendering.refresh();
    if (actor.id === session.get()?.user.id) return void (this.painting = undefined);
    const painting = new Promise<void>((resolve) => {
      setTimeout(resolve, CANVAS_FIRST_MS);
      // A timer that is set as a frame begins runs once that is painted.
      void patched.then(() => requestAnimationFrame(() => setTimeout(resolve)));
    }).then(() => {
      if (this.painting === painting) this.painting = undefined;
    });
    this.painting = painting;
  }

  private noteOpening() {
    const [{ draft }, key] = [this.draft.get(), `daybook.opened.${this.documentId}`];
    if (!draft || this.openedAt !== undefined) return;
    this.openedAt = Math.min(draft.seq, Number(sessionStorage.getItem(key) ?? Infinity));
    sessionStorage.setItem(key, String(this.openedAt));
  }

  /** Shows what a closed `<details>` holds while the selection is in it. */
  private unfold() {
    const around = this.selected.flatMap((node) => lineage(this.nodes, node)).filter((node) => tagOf(node) === "details");
    const css = around.map(({ id }) => `${byUid(id)}::details-content { content-visibility: visible !important; block-size: auto !important; }`).join("");
    for (const surface of this.surfaces.get().values()) surface.override("unfolded", css);
  }

  private forgetRemoved() {
    const kept = this.selection.get().filter((id) => this.nodes.has(id));
    if (kept.length < this.selection.get().length) this.selection.set(kept);
  }

  private noteLanding({ seq, actor }: Frame, before: Nodes, changed: TreeNode[]) {
    if (actor.id === session.get()?.user.id || document.hidden) return;
    const isNews = (node: TreeNode) => {
      const old = before.get(node.id);
      return old ? old.parent !== node.parent || JSON.stringify(old.properties) !== JSON.stringify(node.properties) : before.has(node.parent ?? "");
    };
    const news = changed.filter(isNews);
    // A removal or a reordering changes only the parent.
    const ids = (news.length > 0 ? news : changed).map((node) => (isElement(node) ? node.id : (node.parent ?? "")));
    this.landed.push({ seq, actor, nodeIds: [...new Set(ids)].slice(0, FLASHED_NODES) });
  }

  private flashLanded() {
    const painted = this.rendering.state.get().seq ?? 0;
    const due = this.landed.filter(({ seq }) => seq <= painted).slice(-FLASHED_NODES);
    this.landed = this.landed.filter(({ seq }) => seq > painted);
    if (due.length === 0) return;
    this.flashes.set([...this.flashes.get(), ...due].slice(-FLASHED_NODES));
    setTimeout(() => this.flashes.set(this.flashes.get().filter((flash) => !due.includes(flash))), FLASH_MS);
  }
}

export const EditorContext = createContext<Editor | undefined>(undefined);

export function useEditor(): Editor {
  const editor = useContext(EditorContext);
  if (!editor) throw new Error("This is only shown inside the editor.");
  return editor;
}

/** The open draft. The component is drawn again whenever it changes. */
export function useDraft(): Draft {
  const { draft } = useStore(useEditor().draft);
  if (!draft) throw new Error("This is only shown once the draft is here.");
  return draft;
}

/** The selected nodes, current as of the last frame. */
export function useSelected(): TreeNode[] {
  const { nodes } = useDraft();
  return useStore(useEditor().selection).flatMap((id) => nodes.get(id) ?? []);
}
