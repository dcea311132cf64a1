// The layers tree as the flat list of rows that are open.

import { nameOf } from "../model/naming";
import { attributeOf, childrenOf, classesOf, elementsIn, type Nodes, tagOf, textOf, type TreeNode } from "../model/nodes";

export interface Row {
  node: TreeNode;
  depth: number;
  /** Absent for a row that holds no elements. */
  isOpen?: boolean;
  /** Its place among its siblings, from 1, and how many those are. */
  position: [number, number];
  /** It is only listed because a match is inside it. */
  isContext?: boolean;
}

/** `toggled` holds the rows that were opened or closed. Of the rest, only the outer wrappers start open. */
export function openRows(nodes: Nodes, root: TreeNode, toggled: ReadonlyMap<string, boolean>): Row[] {
  const rows: Row[] = [];
  const add = (node: TreeNode, depth: number, position: Row["position"]) => {
    const holdsElements = tagOf(node) !== "svg" && node.children.some((id) => nodes.get(id)?.kind === "element");
    const startsOpen = depth === 0 || (depth === 1 && (position[1] === 1 || tagOf(node) === "main"));
    const isOpen = holdsElements ? (toggled.get(node.id) ?? startsOpen) : undefined;
    rows.push({ node, depth, isOpen, position });
    if (isOpen) elementsIn(nodes, node).forEach((child, index, all) => add(child, depth + 1, [index + 1, all.length]));
  };
  add(root, 0, [1, 1]);
  return rows;
}

/** The elements whose name, tag, classes, id or own text hold every word, each under its ancestors. */
export function matchingRows(nodes: Nodes, root: TreeNode, search: string): Row[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (node: TreeNode) => {
    const texts = childrenOf(nodes, node).map((child) => textOf(child.properties.text));
    const all = [nameOf(node), tagOf(node), ...classesOf(node).map((name) => `.${name}`), `#${attributeOf(node, "id") ?? ""}`, ...texts].join(" ").toLowerCase();
    return words.every((word) => all.includes(word));
  };
  const rows: Row[] = [];
  const add = (node: TreeNode, depth: number, position: Row["position"]) => {
    const row: Row = { node, depth, position, isContext: !matches(node) };
    const count = rows.push(row);
    elementsIn(nodes, node).forEach((child, index, all) => add(child, depth + 1, [index + 1, all.length]));
    if (rows.length > count) row.isOpen = true;
    else if (row.isContext) rows.pop();
  };
  add(root, 0, [1, 1]);
  return rows;
}
