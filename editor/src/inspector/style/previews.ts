// Values that the canvas shows before the server has them: the one being dragged, and those on their way.

import type { Editor } from "../../canvas";
import { createStore } from "../../kit/store";

/** By property. An empty value removes the declaration. */
export type Values = Record<string, string>;

export interface Unsaved {
  /** Which selector, state and breakpoint the values are for. */
  place: string;
  values: Values;
  css: string;
}

export class Previews {
  readonly shown = createStore<readonly Unsaved[]>([]);
  private sent: Unsaved[] = [];
  private dragged?: Unsaved;

  constructor(private readonly editor: Editor) {}

  drag(unsaved?: Unsaved) {
    if (!unsaved && !this.dragged) return;
    this.dragged = unsaved;
    this.paint();
  }

  async until(unsaved: Unsaved, saved: Promise<unknown>) {
    this.sent.push(unsaved);
    this.dragged = undefined;
    this.paint();
    await saved;
    this.sent = this.sent.filter((other) => other !== unsaved);
    this.paint();
  }

  valueOf(place: string, property: string): string | undefined {
    return this.shown.get().findLast((unsaved) => unsaved.place === place && property in unsaved.values)?.values[property];
  }

  private paint() {
    const all = this.dragged ? [...this.sent, this.dragged] : [...this.sent];
    this.editor.previewCss(all.map(({ css }) => css).join("\n"));
    this.shown.set(all);
  }
}

const byEditor = new WeakMap<Editor, Previews>();

export function previewsOf(editor: Editor): Previews {
  const previews = byEditor.get(editor) ?? new Previews(editor);
  byEditor.set(editor, previews);
  return previews;
}
