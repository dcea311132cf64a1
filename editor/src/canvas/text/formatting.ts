// Bold, italic and links in the text that is being typed.
//
// `execCommand` is the one way to format that also carries on into what is typed next.

import { meantAddress } from "../../kit";
import { isElementNode } from "../view/morph";

export type Mark = "bold" | "italic";

export function toggleMark(element: HTMLElement, mark: Mark) {
  element.ownerDocument.execCommand(mark);
  // Where the page's own CSS makes text bold, the browser undoes that with a style, which is not saved.
  for (const span of element.querySelectorAll<HTMLElement>("span[style]:not([uid])")) span.removeAttribute("style");
}

export function hasMark(element: HTMLElement, mark: Mark): boolean {
  return Boolean(aroundCaret(element, mark === "bold" ? "b, strong" : "i, em"));
}

function aroundCaret(element: HTMLElement, selector: string): Element | undefined {
  const selection = element.ownerDocument.getSelection();
  const start = selection?.rangeCount ? selection.getRangeAt(0).commonAncestorContainer : undefined;
  const found = (isElementNode(start) ? start : start?.parentElement)?.closest(selector);
  return found && found !== element && element.contains(found) ? found : undefined;
}

export const linkAtCaret = (element: HTMLElement) => aroundCaret(element, "a");

/** Links the selected words, or changes the link at the caret. An empty `href` removes it. */
export function setLink(element: HTMLElement, href: string) {
  const link = linkAtCaret(element);
  if (!link) {
    if (href) element.ownerDocument.execCommand("createLink", false, href);
  } else if (href) {
    // Without its uid, its attributes are taken from here rather than from the draft.
    link.removeAttribute("uid");
    link.setAttribute("href", href);
  } else {
    link.replaceWith(...link.childNodes);
  }
}

/** What someone means by an address that they typed, or nothing if it would run script. */
export function addressOf(typed: string): string | undefined {
  return /^(javascript|vbscript|data):/i.test(typed.replaceAll(/\s/g, "")) ? undefined : meantAddress(typed);
}
