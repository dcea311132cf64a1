// One sandboxed frame, kept equal to a rendering, and the way from what it shows back to nodes.

import { createStore } from "../../kit/store";
import { morph, morphAttributes } from "./morph";
import { byUid, type Rendering, type Repaint } from "./rendering";

/** An empty page whose own policy forbids script, as the frame's sandbox does. */
export const FRAME_URL = "/api/v1/canvas";
export const FRAME_SANDBOX = "allow-same-origin";
/** How the server names a draft stylesheet in a `<link>`. */
const DRAFT_SHEET = "#stylesheet-";

export interface Point {
  x: number;
  y: number;
}

export class Surface {
  /** Counts whatever may have moved things: paints, scrolling, resizing, typing. */
  readonly moves = createStore(0);
  /** Elements that are being typed in. Their typist brings them up to date. */
  readonly held = new Set<Element>();
  readonly document: Document;
  readonly window: Window & typeof globalThis;
  private readonly base: HTMLBaseElement;
  private readonly sheets = new Map<string, { element: Element; css?: string }>();
  private readonly overrides = new Map<string, { sheet: CSSStyleSheet; css: string }>();
  private readonly guards = new Set<() => () => void>();

  constructor(
    readonly frame: HTMLIFrameElement,
    readonly rendering: Rendering,
  ) {
    if (!frame.contentDocument?.defaultView) throw new Error("The canvas could not be opened.");
    this.document = frame.contentDocument;
    this.window = frame.contentDocument.defaultView;
    this.base = this.document.head.appendChild(this.document.createElement("base"));
  }

  /** Paints and follows until the function that it gives is called. */
  start(): () => void {
    const abort = new AbortController();
    const options = { capture: true, signal: abort.signal };
    for (const type of ["scroll", "load", "transitionend", "animationend"]) this.document.addEventListener(type, this.moved, options);
    // The page is looked at, never used.
    for (const type of ["click", "auxclick", "submit", "dragstart", "drop"]) this.document.addEventListener(type, (event) => event.preventDefault(), options);
    const sizes = new ResizeObserver(this.moved);
    for (const element of [this.frame, this.document.body]) sizes.observe(element);
    this.paint({ kept: new Set() });
    const stop = this.rendering.onRepaint((repaint) => this.paint(repaint));
    return () => {
      stop();
      abort.abort();
      sizes.disconnect();
    };
  }

  moved = () => this.moves.set(this.moves.get() + 1);

  /** `guard` runs before each paint, and the function that it gives runs after. */
  aroundPaint(guard: () => () => void): () => void {
    this.guards.add(guard);
    return () => void this.guards.delete(guard);
  }

  /** Takes back local previews: those beneath one node, or all. */
  restore(id?: string) {
    const model = id ? this.rendering.page.querySelector(byUid(id)) : null;
    this.paint({ changed: model && id && this.findAll(id).length === 1 ? [model] : undefined, kept: new Set() });
  }

  /** CSS that comes after the page's own and is no part of it. */
  override(name: string, css: string) {
    const known = this.overrides.get(name);
    if (css === (known?.css ?? "")) return;
    const sheet = known?.sheet ?? new this.window.CSSStyleSheet();
    this.overrides.set(name, { sheet, css });
    if (!known) this.document.adoptedStyleSheets = [...this.overrides.values()].map(({ sheet }) => sheet);
    sheet.replaceSync(css);
    this.moved();
  }

  private paint({ changed, kept }: Repaint) {
    const { page } = this.rendering;
    const after = [...this.guards].map((guard) => guard());
    this.paintHead();
    const isSettled = (live: Element, model: Element) => this.held.has(live) || kept.has(model) || live.isEqualNode(model);
    const pairs = changed?.map((model) => [this.counterpart(model), model] as const);
    if (pairs?.every(([live, model]) => live?.nodeName === model.nodeName)) {
      const isHeld = (live: Element) => [...this.held].some((held) => held.contains(live));
      for (const [live, model] of pairs) if (live && !isHeld(live)) morph(live, model, isSettled);
    } else {
      kept = new Set();
      morphAttributes(this.document.documentElement, page.documentElement);
      morph(this.document.body, page.body, isSettled);
    }
    for (const finish of after) finish();
    this.moved();
  }

  /** A template's elements have no uid, and are found by their place. */
  private counterpart(model: Element): Element | null | undefined {
    const [uid, parent] = [model.getAttribute("uid"), model.parentElement];
    return uid ? this.find(uid) : parent && this.counterpart(parent)?.children[[...parent.children].indexOf(model)];
  }

  /** A stylesheet that did not change is not parsed again. */
  private paintHead() {
    const { page, url, stylesheets } = this.rendering;
    if (this.base.getAttribute("href") !== url) this.base.href = url;
    const links = new Map([...page.head.querySelectorAll("link[rel~=stylesheet], style")].map((link) => [link.getAttribute("href") ?? link.textContent, link]));
    for (const [href, { element }] of this.sheets) {
      if (!links.has(href) && this.sheets.delete(href)) element.remove();
    }
    let previous: Element = this.base;
    for (const [href, link] of links) {
      const css = href.startsWith(DRAFT_SHEET) ? stylesheets.get(href.slice(DRAFT_SHEET.length)) : undefined;
      const sheet = this.sheets.get(href) ?? { element: css === undefined ? this.document.importNode(link, true) : this.document.createElement("style") };
      if (css !== undefined && css !== sheet.css) {
        sheet.element.setAttribute("data-document", href.slice(DRAFT_SHEET.length));
        sheet.element.textContent = css;
      }
      if (previous.nextSibling !== sheet.element) previous.after(sheet.element);
      this.sheets.set(href, { ...sheet, css });
      previous = sheet.element;
    }
  }

  find(id: string): HTMLElement | null {
    return this.document.querySelector<HTMLElement>(byUid(id));
  }

  /** A loop shows one node many times. */
  findAll(id: string): HTMLElement[] {
    return [...this.document.querySelectorAll<HTMLElement>(byUid(id))];
  }

  get scale(): number {
    return this.frame.getBoundingClientRect().width / (this.frame.offsetWidth || 1);
  }

  /** From the frame's viewport to the editor's. */
  toOuter({ x, y }: Point): Point {
    const [{ left, top }, scale] = [this.frame.getBoundingClientRect(), this.scale];
    return { x: left + x * scale, y: top + y * scale };
  }

  /** From the editor's viewport to the frame's, if the point is over it. */
  toInner({ x, y }: Point): Point | undefined {
    const [{ left, top, right, bottom }, scale] = [this.frame.getBoundingClientRect(), this.scale];
    return x >= left && x < right && y >= top && y < bottom ? { x: (x - left) / scale, y: (y - top) / scale } : undefined;
  }
}
