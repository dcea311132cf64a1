// Which elements can be typed in, and what was typed as markup.

import { childrenOf, findBeneath, holdsWords, isBound, isElement, isLocked, lineage, type Nodes, tagOf, type TreeNode } from "../model/nodes";
import { INLINE, isFrozen, TEXTUAL } from "../model/places";
import { attribute, attributeSource, escapeHtml, literal, takesBindings } from "../model/source";
import { isElementNode } from "../view/morph";

/** An empty argument counts as none. A parser reads this as nothing at all. */
const NOTHING = "</span>";
const PREFERRED: Record<string, string> = { b: "strong", i: "em" };
const PLAIN_PROPERTIES = new Set(["tag", "@href", "@title", "@target", "@rel"]);
const NOT_PROSE = new Set(["svg", "math", "textarea", "select", "iframe", "style"]);
const MAY_BE_EMPTY = new Set([...TEXTUAL, "li", "td", "th", "dd"]);

const hasBinding = (node: TreeNode) => node.kind === "text" && isBound(node.properties.text);

export function showsBinding(nodes: Nodes, node: TreeNode): boolean {
  return childrenOf(nodes, node).some(hasBinding);
}

export function isTypable(nodes: Nodes, node: TreeNode): boolean {
  if (node.kind !== "element" || isFrozen(nodes, node) || showsBinding(nodes, node)) return false;
  if (lineage(nodes, node).some((above) => NOT_PROSE.has(tagOf(above)))) return false;
  const onlyInline = childrenOf(nodes, node).every((child) => !isElement(child) || INLINE.has(tagOf(child)));
  const isText = holdsWords(nodes, node) || (MAY_BE_EMPTY.has(tagOf(node)) && onlyInline);
  return isText && !findBeneath(nodes, node, (part) => tagOf(part) === "template");
}

/** The whole run of text that an element is part of: a bold word's paragraph. */
export function textAround(nodes: Nodes, node: TreeNode): TreeNode | undefined {
  let found: TreeNode | undefined;
  for (const above of lineage(nodes, node)) {
    if (isTypable(nodes, above) && (!found || holdsWords(nodes, above))) found = above;
    if (!INLINE.has(tagOf(above))) break;
  }
  return found;
}

/** Fences off what is not plain formatting: images, icons, bindings. The caret steps over these. */
export function fenceOff(nodes: Nodes, element: Element) {
  for (const child of element.children) {
    const node = nodes.get(child.getAttribute("uid") ?? "");
    const isIcon = child.localName !== "br" && !child.hasChildNodes();
    const isWhole = child.hasAttribute("uid") && (!INLINE.has(child.localName) || isIcon || child.matches("[uid\\:bound~=text]") || (node && isLocked(node)));
    if (isWhole) child.setAttribute("contenteditable", "false");
    else fenceOff(nodes, child);
  }
}

/** The markup of what `element` holds. Plain formatting has no uid, so that it reads the same before it is saved and after. */
export function typedIn(nodes: Nodes, element: Element, authoredHardSpaces: boolean): string {
  const named = new Set<TreeNode>();
  const words = (text: string) => {
    // The browser types a no-break space wherever a plain one would collapse.
    return text.replaceAll(authoredHardSpaces ? /(?<=^|\s)\u00a0|\u00a0(?=\s|$)/g : /\u00a0/g, " ");
  };
  const content = (parent: Element, binds: boolean): string => [...parent.childNodes].map((child) => write(child, binds)).join("");
  const write = (part: ChildNode, binds: boolean): string => {
    if (part.nodeType === Node.COMMENT_NODE) return `<!--${part.nodeValue}-->`;
    if (!isElementNode(part)) return escapeHtml(binds ? literal(words(part.nodeValue ?? "")) : words(part.nodeValue ?? ""));
    const uid = part.getAttribute("uid");
    if (part.getAttribute("contenteditable") === "false") return `<template uid="${uid}" elided></template>`;
    const stored = nodes.get(uid ?? "");
    const tag = uid ? part.localName : (PREFERRED[part.localName] ?? part.localName);
    const inner = content(part, binds && takesBindings(tag));
    // The browser wraps text in styled spans of its own, and ends an empty line with a break.
    if (!uid && (!INLINE.has(tag) || tag === "span" || (tag === "br" && part === element.lastChild))) return inner;
    const isNamed = stored && !named.has(stored) && Object.keys(stored.properties).some((key) => !PLAIN_PROPERTIES.has(key));
    if (isNamed) named.add(stored);
    const attributes = (isNamed ? attribute("uid", stored.id) : "") + (stored ? attributeSource(stored, binds) : ownAttributes(part));
    return tag === "br" ? `<br${attributes}>` : `<${tag}${attributes}>${inner}</${tag}>`;
  };
  return content(element, !element.closest("pre, code")) || NOTHING;
}

function ownAttributes(element: Element): string {
  const own = [...element.attributes].filter(({ name }) => name !== "style" && !name.startsWith("uid"));
  return own.map(({ name, value }) => attribute(name, literal(value))).join("");
}

/** Whether an input would take away something fenced off that the user may not remove. */
export function removesFixture(nodes: Nodes, element: Element, input: InputEvent, arranges: boolean): boolean {
  const isFixed = (node: TreeNode) => isLocked(node) || (!arranges && node.kind === "element" && !INLINE.has(tagOf(node)));
  const ranges = input.getTargetRanges().map(({ startContainer, startOffset, endContainer, endOffset }) => {
    const range = element.ownerDocument.createRange();
    range.setStart(startContainer, startOffset);
    range.setEnd(endContainer, endOffset);
    return range;
  });
  return [...element.querySelectorAll("[contenteditable=false]")].some((fenced) => {
    const node = nodes.get(fenced.getAttribute("uid") ?? "");
    return node && findBeneath(nodes, node, isFixed) && ranges.some((range) => !range.collapsed && range.intersectsNode(fenced));
  });
}
