// The ProseMirror view: how images are drawn, and what pasting, dropping and clicking do.

import { dropCursor } from "prosemirror-dropcursor";
import { gapCursor } from "prosemirror-gapcursor";
import { history } from "prosemirror-history";
import { type Node, Slice } from "prosemirror-model";
import { EditorState, Plugin, Selection } from "prosemirror-state";
import { Decoration, DecorationSet, type DirectEditorProps, EditorView, type NodeView } from "prosemirror-view";

import { documentOf, parse } from "../markdown/parse";
import { print } from "../markdown/print";
import { schema } from "../markdown/schema";
import { editingPlugins, setLink } from "./commands";

interface Options extends Pick<DirectEditorProps, "dispatchTransaction" | "handleKeyDown" | "editable"> {
  siteUrl: string;
  onFiles: (files: File[]) => void;
}

export function createView(mount: HTMLElement, doc: Node, { siteUrl, onFiles, ...props }: Options): EditorView {
  const takeFiles = (transfer: DataTransfer | null) => {
    // An image copied from a page comes with its HTML; a word processor adds a picture of the text.
    const files = transfer?.types.includes("text/plain") ? [] : [...(transfer?.files ?? [])];
    if (files.length > 0) onFiles(files);
    return files.length > 0;
  };
  return new EditorView(mount, {
    ...props,
    state: EditorState.create({ doc, plugins: [...editingPlugins, arrivals, history(), dropCursor({ color: "var(--accent)", width: 2 }), gapCursor()] }),
    scrollMargin: 96,
    scrollThreshold: 64,
    nodeViews: { image: (node) => imageView(node, siteUrl) },
    decorations: placeholder,
    clipboardTextSerializer: ({ content }) => (content.childCount > 1 && content.firstChild?.isBlock && schema.nodes.doc.validContent(content) ? print(...content.content) : content.textBetween(0, content.size, "\n")),
    clipboardTextParser: (text, _, isPlain) => (isPlain ? plainSlice(text) : markdownSlice(text)),
    handlePaste(view, { clipboardData }) {
      const text = clipboardData?.getData("text/plain").trim() ?? "";
      const linksSelection = /^https?:\/\/\S+$/.test(text) && !view.state.selection.empty && !view.state.selection.$from.parent.type.spec.code;
      return linksSelection ? setLink(text)(view.state, view.dispatch) : takeFiles(clipboardData);
    },
    handleDrop(view, { dataTransfer, clientX, clientY }) {
      const at = dataTransfer?.files.length ? view.posAtCoords({ left: clientX, top: clientY }) : null;
      if (at) view.dispatch(view.state.tr.setSelection(Selection.near(view.state.doc.resolve(at.pos))));
      return takeFiles(dataTransfer);
    },
    handleDOMEvents: {
      mousedown(view, event) {
        // A task's box is drawn to the left of its item.
        const item = event.target;
        if (!view.editable || !(item instanceof HTMLLIElement) || !item.dataset.checked || event.clientX > item.getBoundingClientRect().left) return false;
        event.preventDefault();
        view.dispatch(view.state.tr.setNodeAttribute(view.posAtDOM(item, 0) - 1, "checked", item.dataset.checked !== "true"));
        return true;
      },
    },
  });
}

/** Marks what someone else has just written, until the user types on. */
const arrivals = new Plugin<DecorationSet>({
  state: {
    init: () => DecorationSet.empty,
    apply(tr, marked) {
      if (!tr.docChanged) return marked;
      if (tr.getMeta("addToHistory") !== false) return DecorationSet.empty;
      const ranges: Decoration[] = [];
      for (const [index, step] of tr.mapping.maps.entries()) {
        const later = tr.mapping.slice(index + 1);
        step.forEach((_from, _to, from, to) => ranges.push(Decoration.inline(later.map(from), later.map(to, -1), { class: "arrived" })));
      }
      return DecorationSet.create(tr.doc, ranges);
    },
  },
  props: { decorations: (state): DecorationSet | undefined => arrivals.getState(state) },
});

const plainSlice = (text: string) => Slice.maxOpen(schema.node("doc", null, text.split(/(?:\r?\n)+/).map((line) => schema.node("paragraph", null, line ? schema.text(line) : undefined))).content);

/** A phrase keeps the spaces at its ends, and a paragraph at either end joins the one that it is pasted into. */
function markdownSlice(text: string): Slice {
  if (!text.includes("\n") && text !== text.trim()) return plainSlice(text);
  const { content } = documentOf(parse(text));
  const depth = (node: Node | null) => (node?.type === schema.nodes.paragraph ? 1 : 0);
  return new Slice(content, depth(content.firstChild), depth(content.lastChild));
}

function placeholder({ doc, selection: { $from } }: EditorState) {
  if ($from.depth !== 1 || $from.parent.type !== schema.nodes.paragraph || $from.parent.content.size > 0) return null;
  const attributes = doc.childCount === 1 ? { class: "is-only", "data-placeholder": "Start writing, or type / for blocks" } : { "data-placeholder": "Type / for blocks" };
  return DecorationSet.create(doc, [Decoration.node($from.before(), $from.after(), attributes)]);
}

/** The admin loads nothing from other sites, so their images are shown by name. */
function imageView({ attrs }: Node, siteUrl: string): NodeView {
  const { src, alt } = attrs as { src: string; alt: string | null };
  const url = URL.canParse(src, siteUrl) ? new URL(src, siteUrl) : undefined;
  if (url?.origin === new URL(siteUrl).origin) return { dom: Object.assign(document.createElement("img"), { src: url.href, alt: alt ?? "" }) };
  return { dom: Object.assign(document.createElement("span"), { className: "outside-image", textContent: alt ? `${alt} · ${src}` : src }) };
}
