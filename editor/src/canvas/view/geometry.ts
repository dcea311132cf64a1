// Which node is at a point of a surface, and where a node is. Loops, conditions and components have no box of their
// own, and a layout's elements belong to another document.

import { elementsIn, type Nodes, tagOf, type TreeNode } from "../model/nodes";
import type { Point, Surface } from "./surface";

/** On what a component shows, the uid of the `<template>` that uses it. */
const INSTANCE = "uid:instance";
const OUTLET = "uid:outlet";
/** More repeats of a node than this are not outlined. */
const OUTLINED = 30;

export interface Hit {
  node: TreeNode;
  element: Element;
}

/** The innermost of the draft's own nodes that shows this element. */
export function hitOf(nodes: Nodes, target: Element | null): Hit | undefined {
  for (let element: Element | null = target?.closest("svg") ?? target; element; element = element.parentElement) {
    const ids = [element.getAttribute("uid"), element.getAttribute(INSTANCE), element.getAttribute(OUTLET)];
    const node = ids.map((id) => nodes.get(id ?? "")).find(Boolean);
    if (node) return { node, element };
  }
  return undefined;
}

export function elementAt(surface: Surface, { x, y }: Point): Element | null {
  const element = surface.document.elementFromPoint(x, y);
  // Embedded pages take no pointer events, or they would swallow the editor's.
  const embedded = [...(element?.children ?? [])].find((child) => child.localName === "iframe" && covers(child.getBoundingClientRect(), { x, y }));
  return embedded ?? (element === surface.document.documentElement ? surface.document.body : element);
}

export function covers({ left, top, right, bottom }: DOMRect, { x, y }: Point): boolean {
  return x >= left && x <= right && y >= top && y <= bottom;
}

export function elementsOf(surface: Surface, nodes: Nodes, node: TreeNode): Element[] {
  if (tagOf(node) !== "template") return surface.findAll(node.id);
  const marked = [...surface.document.querySelectorAll([INSTANCE, OUTLET].map((mark) => `[${CSS.escape(mark)}="${node.id}"]`).join())];
  if (marked.length === 0) return elementsIn(nodes, node).flatMap((child) => elementsOf(surface, nodes, child));
  return marked.filter(({ parentElement }) => parentElement?.getAttribute(INSTANCE) !== node.id);
}

/** One box for each time that the node is shown, the one that `preferred` is first. */
export function boxesOf(surface: Surface, nodes: Nodes, node: TreeNode, preferred?: Element): DOMRect[] {
  const elements = elementsOf(surface, nodes, node);
  const ordered = preferred && elements.includes(preferred) ? [preferred, ...elements.filter((other) => other !== preferred)] : elements;
  const isWhole = node.kind === "root" || tagOf(node) === "template";
  const boxes = (isWhole ? ordered : ordered.slice(0, OUTLINED)).map((element) => element.getBoundingClientRect());
  const shown = boxes.filter(({ width, height }) => width > 0 || height > 0);
  return isWhole && shown.length > 1 ? [shown.reduce(union)] : shown;
}

function union(a: DOMRect, b: DOMRect): DOMRect {
  const [left, top] = [Math.min(a.left, b.left), Math.min(a.top, b.top)];
  return new DOMRect(left, top, Math.max(a.right, b.right) - left, Math.max(a.bottom, b.bottom) - top);
}

/** Scrolls a surface, and only that, just enough to show a node. */
export function reveal(surface: Surface, nodes: Nodes, node: TreeNode) {
  const [box] = node.kind === "root" ? [] : boxesOf(surface, nodes, node);
  const height = surface.window.innerHeight;
  if (!box || (box.top >= 0 && box.bottom <= height) || (box.top < height / 2 && box.bottom > height / 2)) return;
  surface.window.scrollBy({ top: box.top - Math.max(64, (height - box.height) / 2), behavior: "instant" });
}
