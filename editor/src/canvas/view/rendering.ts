// A document as the server renders it, kept current. It is an inert copy that no one edits; surfaces follow it.

import { call, type ToolInput, type ToolOutput } from "../../data";
import { createStore } from "../../kit/store";

/** Marks a child that a patch leaves as it is. */
const KEPT = "uid:kept";

export type Subject = Pick<ToolInput<"editor_render">, "documentId" | "at" | "proposalId">;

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
  /** The address that the page's relative URLs start from. */
  url = "";
  /** The CSS of each draft stylesheet, by document id, in cascade order. */
  stylesheets = new Map<string, string>();
  private readonly surfaces = new Set<(repaint: Repaint) => void>();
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

  private async load() {
    const since = this.state.get().seq;
    try {
      let result = await call("editor_render", { ...this.subject, since });
      let repaint = this.take(result);
      if (!repaint) repaint = this.take((result = await call("editor_render", this.subject)));
      for (const surface of this.surfaces) surface(repaint ?? { kept: new Set() });
      this.state.set({ seq: result.seq });
    } catch (error) {
      this.state.set({ seq: since, error });
    }
  }

  /** Gives nothing if a patch does not fit, as when a browser has rebuilt nested markup its own way. */
  private take({ html, url, patches, stylesheets }: ToolOutput<"editor_render">): Repaint | undefined {
    this.url = url;
    this.stylesheets = new Map(stylesheets.map(({ id, css }) => [id, css ?? this.stylesheets.get(id) ?? ""]));
    const kept = new Set<Element>();
    if (typeof html === "string") {
      this.page = parse(html);
      return { kept };
    }
    const changed = [];
    for (const patch of patches) {
      const element = this.patch(patch.id, patch.html, kept);
      if (!element) return undefined;
      changed.push(element);
    }
    return { changed, kept };
  }

  private patch(id: string, html: string, kept: Set<Element>): Element | undefined {
    const old = this.page.querySelector(byUid(id));
    if (!old?.parentElement) return undefined;
    const holder = old.parentElement.cloneNode() as Element;
    holder.innerHTML = html;
    const element = holder.lastElementChild;
    if (element?.getAttribute("uid") !== id) return undefined;
    const before = new Map([...old.children].map((child) => [child.getAttribute("uid"), child]));
    for (const placeholder of [...element.children].filter((child) => child.hasAttribute(KEPT))) {
      const child = before.get(placeholder.getAttribute("uid"));
      if (!child) return undefined;
      placeholder.replaceWith(child);
      kept.add(child);
    }
    old.replaceWith(element);
    return element;
  }
}

function parse(html: string): Document {
  return new DOMParser().parseFromString(html, "text/html");
}
