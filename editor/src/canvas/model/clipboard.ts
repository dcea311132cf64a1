// Copying and pasting elements, as HTML that other programs understand too.

import type { Editor } from "./editor";
import { insertNearSelection, outermost } from "./edits";
import { escapeHtml, literal, sourceOf } from "./source";

const KEPT_ATTRIBUTES = new Set(["href", "src", "alt", "title", "colspan", "rowspan", "start", "datetime", "lang", "dir"]);

/** For the menu's Paste, since a page may not read the clipboard unasked. */
let lastCopied: string | undefined;

export const hasCopied = () => lastCopied !== undefined;

export function copy(editor: Editor, clipboard: DataTransfer | null) {
  lastCopied = outermost(editor).map((node) => sourceOf(editor.nodes, node)).join("\n");
  clipboard?.setData("text/html", lastCopied);
  clipboard?.setData("text/plain", lastCopied);
}

export function paste(editor: Editor, clipboard?: DataTransfer | null) {
  const html = clipboard ? markupIn(clipboard) : lastCopied;
  if (html) insertNearSelection(editor, html, "after");
}

function markupIn(clipboard: DataTransfer): string {
  const [text, html] = [clipboard.getData("text/plain").trim(), clipboard.getData("text/html")];
  // Source from Daybook or from a code editor is taken as written.
  if (text.startsWith("<") && text.endsWith(">")) return text;
  const paragraphs = text.split(/\n\s*\n/).filter(Boolean).map((words) => `<p>${escapeHtml(words)}</p>`);
  return literal((html && withoutLooks(html)) || paragraphs.join(""));
}

/** A browser or a word processor copies every computed style. Only the content is wanted, in this site's look. */
function withoutLooks(html: string): string {
  const { body } = new DOMParser().parseFromString(html, "text/html");
  for (const element of body.querySelectorAll("style, meta, link, script")) element.remove();
  for (const element of body.querySelectorAll<HTMLElement>(":not(svg, svg *)")) {
    const isWrapper = ["span", "font"].includes(element.localName) || element.localName.includes(":") || element.matches("b[id^=docs-internal]");
    if (isWrapper) element.replaceWith(...element.childNodes);
    for (const name of element.getAttributeNames()) if (!KEPT_ATTRIBUTES.has(name)) element.removeAttribute(name);
  }
  const isLooseText = [...body.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.nodeValue?.trim());
  return isLooseText && !body.querySelector("p, div, h1, h2, h3, ul, ol, table") ? `<p>${body.innerHTML}</p>` : body.innerHTML.trim();
}
