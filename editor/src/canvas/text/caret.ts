// The caret as offsets into an element's text, which outlive the nodes that held it.

import { diffChars } from "diff";

export interface Caret {
  anchor: number;
  focus: number;
}

export function caretIn(element: Element): Caret | undefined {
  const selection = element.ownerDocument.getSelection();
  const { anchorNode, focusNode } = selection ?? {};
  if (!selection || !anchorNode || !focusNode || !element.contains(anchorNode) || !element.contains(focusNode)) return undefined;
  const offsetOf = (node: Node, offset: number) => {
    const before = element.ownerDocument.createRange();
    before.setStart(element, 0);
    before.setEnd(node, offset);
    return before.toString().length;
  };
  return { anchor: offsetOf(anchorNode, selection.anchorOffset), focus: offsetOf(focusNode, selection.focusOffset) };
}

function pointAt(element: Element, offset: number): [Node, number] {
  const texts = element.ownerDocument.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(), rest = offset; text; text = texts.nextNode()) {
    const length = text.nodeValue?.length ?? 0;
    if (rest <= length) return [text, rest];
    rest -= length;
  }
  return [element, element.childNodes.length];
}

export function placeCaret(element: Element, { anchor, focus }: Caret) {
  // A space that the page would collapse cannot have the caret after it, and the next letter would land before it.
  const text = element.textContent;
  if (anchor === focus && /\S $/.test(text.slice(Math.max(0, focus - 2), focus)) && !/\S/.test(text.charAt(focus))) {
    const [node, offset] = pointAt(element, focus);
    (node as Text).replaceData(offset - 1, 1, "\u00a0");
  }
  element.ownerDocument.getSelection()?.setBaseAndExtent(...pointAt(element, anchor), ...pointAt(element, focus));
}

/** The caret among the same letters, after someone else turned `before` into `after`. */
export function carryCaret({ anchor, focus }: Caret, before: string, after: string): Caret {
  const changes = diffChars(before.replaceAll("\u00a0", " "), after.replaceAll("\u00a0", " "), { timeout: 50 }) ?? [];
  const carry = (offset: number) => {
    let [read, shift] = [0, 0];
    for (const { value, added, removed } of changes) {
      if (read >= offset) break;
      if (added) shift += value.length;
      if (removed) shift -= Math.min(value.length, offset - read);
      if (!added) read += value.length;
    }
    return offset + shift;
  };
  return { anchor: carry(anchor), focus: carry(focus) };
}
