// A document as the server renders it, kept current. It is an inert copy that no one edits; surfaces follow it.

import { call, type ToolInput, type ToolOutput } from "../../data";
import { createStore } from "../../kit/store";

/** Marks a child that a patch leaves as it is. */
const KEPT = "[uid\\:kept]";

type Subject = Pick<ToolInput<"editor_render">, "documentId">;

export type Drawn = Omit<ToolOutput<"editor_render">, "seq">;

/** What changed: these elements, but for the kept ones beneath them. Without `changed`, anything may have. */
export interface Repaint {
  changed?: Element[];
  kept: Set<Element>;
}

export interface RenderingState {
  /** The event that the page reflects. Absent until it has arrived. */
  seq?: number;
  error?: unknown;
}

export const byUid = (id: string) => `[uid="${CSS.escape(id)}"]`;

export class Rendering {
  readonly state = createStore<RenderingState>({});
  page = parse("");
  /** Of an imported page that browsers lay out by older rules. */
  doctype?: "transitional" | "none";
  /** The address that the page's relative URLs start from. */
  url = "";
  /** The CSS of each draft stylesheet, by document id, in cascade order. */
  stylesheets = new Map<string, string>();
  /** Why bindings or loops show nothing. */
  faults: string[] = [];
  private readonly surfaces = new Set<(repaint: Repaint) => void>();
  /** False while `page` holds part of a result that did not fit. */
  private isSound = true;
  private running?: Promise<void>;
  private queued?: Promise<void>;

  constructor(private readonly subject: Subject) {}

  onRepaint(listener: (repaint: Repaint) => void): () => void {
    this.surfaces.add(listener);
    return () => void this.surfaces.delete(listener);
  }

  /** Resolves once a request that began after this call has been painted, or has failed. */
  refresh = (): Promise<void> => {
    if (!this.running) return (this.running = this.load().finally(() => (this.running = undefined)));
    return (this.queued ??= this.running.then(() => {
      this.queued = undefined;
      return this.refresh();
    }));
  };

  /** Shows a whole rendering that came with another read. */
  show(whole: Drawn) {
    this.take(whole);
    for (const surface of this.surfaces) surface({ kept: new Set() });
  }

  private async load() {
    const shown = this.state.get().seq;
    try {
      let result = await call("editor_render", { ...this.subject, since: this.isSound ? shown : undefined });
      let repaint = this.take(result);
      this.isSound = !!repaint;
      if (!repaint) repaint = this.take((result = await call("editor_render", this.subject)));
      this.isSound = true;
      for (const surface of this.surfaces) surface(repaint ?? { kept: new Set() });
      this.state.set({ seq: result.seq });
    } catch (error) {
      this.state.set({ seq: shown, error });
    }
  }

  /** Gives nothing if the result does not fit what is here, as when a browser has rebuilt nested markup its own way. */
  private take({ html, url, patches, stylesheets, faults }: Drawn): Repaint | undefined {
    this.url = url;
    const kept = new Set<Element>();
    if (typeof html === "string") {
      if (stylesheets.some(({ id, css }) => typeof css !== "string" && !this.stylesheets.has(id))) return undefined;
      this.stylesheets = new Map(stylesheets.map(({ id, css }) => [id, css ?? this.stylesheets.get(id) ?? ""]));
      [this.page, this.faults] = [parse(html), faults];
      this.doctype = !this.page.doctype ? "none" : this.page.doctype.publicId ? "transitional" : undefined;
      return { kept };
    }
    for (const { id, css } of stylesheets) if (this.stylesheets.has(id)) this.stylesheets.set(id, css ?? "");
    const changed = [];
    for (const { id, html } of patches) {
      const element = id === this.page.body.getAttribute("uid") ? this.patchRoot(id, html, kept) : this.patch(id, html, kept);
      if (!element) return undefined;
      changed.push(element);
    }
    return { changed, kept };
  }

  private patch(id: string, html: string, kept: Set<Element>): Element | undefined {
    const old = this.page.querySelector(byUid(id));
    const parsed = old?.parentElement && parseInside(old.parentElement, html);
    const element = parsed?.childNodes.length === 1 ? parsed.firstElementChild : null;
    if (!old || !element || !fillKept(element, old, kept)) return undefined;
    old.replaceWith(element);
    return element;
  }

  /** The root's children lie between two comments, somewhere in its templates. */
  private patchRoot(id: string, html: string, kept: Set<Element>): Element | undefined {
    const isMark = (node: Node, text: string) => node.nodeType === Node.COMMENT_NODE && node.nodeValue === text;
    const start = this.page.createTreeWalker(this.page.body, NodeFilter.SHOW_COMMENT, (node) => (isMark(node, `uid:${id}`) ? NodeFilter.FILTER_ACCEPT : NodeFilter.FILTER_SKIP)).nextNode();
    const parent = start?.parentElement;
    const end = parent && [...parent.childNodes].findLast((node) => isMark(node, `/uid:${id}`));
    const parsed = parent && parseInside(parent, html);
    if (!start || !end || !parsed || !fillKept(parsed, parent, kept)) return undefined;
    while (start.nextSibling && start.nextSibling !== end) start.nextSibling.remove();
    start.parentNode?.removeChild(start);
    while (parsed.firstChild) end.before(parsed.firstChild);
    end.remove();
    return parent;
  }
}

function parseInside(parent: Element, html: string): Element {
  const holder = parent.cloneNode() as Element;
  holder.innerHTML = html;
  return holder;
}

/** Moves the kept children of `old` to their places in `element`. It gives whether all were there. */
function fillKept(element: Element, old: Element, kept: Set<Element>): boolean {
  const before = new Map([...old.children].map((child) => [child.getAttribute("uid"), child]));
  return [...element.querySelectorAll(KEPT)].every((placeholder) => {
    const child = before.get(placeholder.getAttribute("uid"));
    if (child) placeholder.replaceWith(child);
    return child && kept.add(child);
  });
}

function parse(html: string): Document {
  return new DOMParser().parseFromString(html, "text/html");
}
