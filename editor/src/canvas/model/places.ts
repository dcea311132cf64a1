// Where an element may go. The server has the last word; this only keeps the editor from offering what it would refuse.

import { elementsIn, holdsWords, isLocked, lineage, type Nodes, parentOf, tagOf, type TreeNode } from "./nodes";

/** Before one of `parent`'s elements, or at its end. */
export interface Place {
  parent: TreeNode;
  before?: TreeNode;
}

const tags = (list: string) => new Set(list.split(" "));

export const VOID = tags("area br col hr img input link meta source track wbr");
export const INLINE = tags("a b strong i em u s br code mark small sub sup span");
export const TEXTUAL = tags("p h1 h2 h3 h4 h5 h6 a span button label summary figcaption dt pre code strong em b i small time cite caption legend");
const CLOSED = tags("svg math iframe video audio picture select textarea canvas");
const BLOCKS = tags(
  "address article aside blockquote dd details dialog div dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr li main menu nav ol p pre section summary table ul",
);
const ONLY_HOLDS: Record<string, Set<string> | undefined> = {
  ul: tags("li"),
  ol: tags("li"),
  table: tags("caption colgroup thead tbody tfoot"),
  thead: tags("tr"),
  tbody: tags("tr"),
  tfoot: tags("tr"),
  tr: tags("td th"),
};
const NEEDS_ITS_PARENT = new Set(Object.values(ONLY_HOLDS).flatMap((held) => [...(held ?? [])]));
const NEVER_NESTED = tags("a button form");

export function isFrozen(nodes: Nodes, node: TreeNode): boolean {
  return lineage(nodes, node).some(isLocked);
}

export function canHold(nodes: Nodes, parent: TreeNode, tag: string): boolean {
  const above = lineage(nodes, parent).map(tagOf).filter((tag) => tag !== "template");
  const [nearest = "body"] = above;
  if (isFrozen(nodes, parent) || VOID.has(nearest) || above.some((tag) => CLOSED.has(tag))) return false;
  if (tag === "template") return true;
  if (ONLY_HOLDS[nearest] || NEEDS_ITS_PARENT.has(tag)) return ONLY_HOLDS[nearest]?.has(tag) ?? false;
  if (NEVER_NESTED.has(tag) && above.includes(tag)) return false;
  return !(BLOCKS.has(tag) && (above.includes("p") || (TEXTUAL.has(nearest) && nearest !== "a")));
}

/** Whether something that is put on this element belongs inside it rather than beside it. */
export function isContainer(nodes: Nodes, node: TreeNode): boolean {
  const tag = tagOf(node);
  return node.kind === "root" || !(VOID.has(tag) || CLOSED.has(tag) || TEXTUAL.has(tag) || holdsWords(nodes, node));
}

export function placeBeside(nodes: Nodes, node: TreeNode, side: "before" | "after"): Place | undefined {
  const parent = parentOf(nodes, node);
  if (!parent) return undefined;
  const siblings = elementsIn(nodes, parent);
  return { parent, before: side === "before" ? node : siblings[siblings.indexOf(node) + 1] };
}

/** Whether a new element with this tag, or the element `moving`, can go there. */
export function fits(nodes: Nodes, { parent }: Place, tag: string, moving?: string): boolean {
  return canHold(nodes, parent, tag) && !lineage(nodes, parent).some(({ id }) => id === moving);
}

/** The `index` that the tools take for a place. The end has none, so it stays the end whatever others add. */
export function indexOf(nodes: Nodes, { parent, before }: Place, moving?: string): number | undefined {
  const siblings = elementsIn(nodes, nodes.get(parent.id) ?? parent);
  const index = siblings.findIndex(({ id }) => id === before?.id);
  return index < 0 ? undefined : siblings.slice(0, index).filter(({ id }) => id !== moving).length;
}

export const holdsSections = (node: TreeNode) => node.kind === "root" || tagOf(node) === "main";

export type Landing = "inside" | "after" | "section";

/** The nearest place to `near` that takes a new element. */
export function placeNear(nodes: Nodes, near: TreeNode, tag: string, landing: Landing): Place | undefined {
  const main = near.kind === "root" && landing === "section" ? elementsIn(nodes, near).find(holdsSections) : undefined;
  const wantsInside = holdsSections(near) || (isContainer(nodes, near) && landing !== "section" && (landing === "inside" || near.children.length === 0));
  const places = [
    wantsInside ? { parent: main ?? near } : undefined,
    ...lineage(nodes, near).map((node) => placeBeside(nodes, node, "after")),
  ];
  return places.find((place) => place && fits(nodes, place, tag) && (landing !== "section" || holdsSections(place.parent)));
}

export function firstTag(html: string): string {
  return /<([a-z][\w-]*)/i.exec(html)?.[1]?.toLowerCase() ?? "span";
}
