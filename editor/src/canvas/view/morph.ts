// Makes a live element equal to a model, touching only what differs, so that scroll, media and the caret stay.
//
// Elements are matched by uid, in order where a loop repeats one.

/** `instanceof` fails across frames. */
export function isElementNode(node: Node | null | undefined): node is Element {
  return node?.nodeType === Node.ELEMENT_NODE;
}

const keyOf = (element: Element) => `${element.nodeName} ${element.getAttribute("uid") ?? ""}`;

export function morphAttributes(live: Element, model: Element) {
  for (const name of live.getAttributeNames()) if (!model.hasAttribute(name)) live.removeAttribute(name);
  for (const attribute of model.attributes) {
    // Copying the node also works for names that setAttribute refuses, such as `@click`.
    if (live.getAttribute(attribute.name) !== attribute.value) live.setAttributeNodeNS(attribute.cloneNode() as Attr);
  }
}

/** `isSettled` names the descendants to leave as they are. */
export function morph(live: Element, model: Element, isSettled: (live: Element, model: Element) => boolean) {
  morphAttributes(live, model);
  morphChildren(live, model, isSettled);
}

export function morphChildren(live: Element, model: Element, isSettled: (live: Element, model: Element) => boolean) {
  const unmatched = Map.groupBy([...live.children].reverse(), keyOf);
  const matches = new Map([...model.children].map((child) => [child, unmatched.get(keyOf(child))?.pop()]));
  for (const element of [...unmatched.values()].flat()) element.remove();

  let cursor = live.firstChild;
  for (const child of model.childNodes) {
    const match = isElementNode(child) ? matches.get(child) : undefined;
    if (match && isElementNode(child)) {
      if (!skipTo(match, cursor)) live.insertBefore(match, cursor);
      cursor = match.nextSibling;
      if (!isSettled(match, child)) morph(match, child, isSettled);
    } else if (cursor && !isElementNode(child) && cursor.nodeType === child.nodeType) {
      if (cursor.nodeValue !== child.nodeValue) cursor.nodeValue = child.nodeValue;
      cursor = cursor.nextSibling;
    } else {
      live.insertBefore(live.ownerDocument.importNode(child, true), cursor);
    }
  }
  while (cursor) {
    const stale = cursor;
    cursor = cursor.nextSibling;
    stale.remove();
  }
}

/** Passes over at most one element, which has moved further down, so that its siblings need not all move up. */
function skipTo(match: Element, cursor: ChildNode | null): boolean {
  const texts: ChildNode[] = [];
  let passed = 0;
  for (let at = cursor; at !== match; at = at.nextSibling) {
    if (!at || (isElementNode(at) && ++passed > 1)) return false;
    if (!isElementNode(at)) texts.push(at);
  }
  for (const text of texts) text.remove();
  return true;
}
