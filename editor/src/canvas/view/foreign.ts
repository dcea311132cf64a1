// What a page shows of its templates and components belongs to those documents, and is edited there.

import { navigate } from "wouter/use-browser-location";

import { toast } from "../../kit";

/** Offers to open the document that an element is from, if that is another. It gives whether it is. */
export function offerItsDocument(element: Element | null): boolean {
  const documentId = element?.closest("[uid], [uid\\:from]")?.getAttribute("uid:from");
  if (!documentId) return false;
  const what = element?.closest("[uid\\:from]")?.hasAttribute("uid:instance") ? "a component" : "a template";
  const action = { label: "Edit it there", run: () => navigate(`/admin/pages/${documentId}`) };
  toast(`This is part of ${what}`, { description: "A change to it shows on every page that uses it.", action });
  return true;
}

/** The largest piece of a template, around an element, that holds nothing of the edited document. */
export function templatePartAt(element: Element): Element | undefined {
  let part: Element | undefined;
  for (let at = element.closest("[uid\\:from]"); at?.hasAttribute("uid:from"); at = at.parentElement) {
    if (at.querySelector("[uid]") || [...at.childNodes].some((child) => child.nodeValue?.startsWith("uid:"))) break;
    part = at;
  }
  return part;
}
