// Typed views of a draft's nodes, as the stream's frames carry them.

export interface TreeNode {
  id: string;
  kind: string;
  parent?: string | null;
  properties: Record<string, unknown>;
  children: string[];
}

export type Nodes = ReadonlyMap<string, TreeNode>;

/** The characters of plain or bound text. */
export function textOf(value: unknown): string | undefined {
  if (typeof value === "string") return value;
  return isBound(value) ? value.bound : undefined;
}

export function isBound(value: unknown): value is { bound: string } {
  return typeof value === "object" && value !== null && "bound" in value;
}

export const isElement = (node: TreeNode) => node.kind === "element" || node.kind === "root";
export const tagOf = (node: TreeNode) => (node.kind === "root" ? "body" : (textOf(node.properties.tag) ?? ""));
export const attributeOf = (node: TreeNode, name: string) => textOf(node.properties[`@${name}`]);
export const classesOf = (node: TreeNode) => attributeOf(node, "class")?.split(/\s+/).filter(Boolean) ?? [];
export const labelOf = (node: TreeNode) => textOf(node.properties.label);
export const isHidden = (node: TreeNode) => node.properties.hidden === true;
export const isLocked = (node: TreeNode) => node.properties.locked === true;

export function attributesOf(node: TreeNode): [name: string, value: unknown][] {
  return Object.entries(node.properties).flatMap(([key, value]) => (key.startsWith("@") ? [[key.slice(1), value]] : []));
}

export function parentOf(nodes: Nodes, node: TreeNode): TreeNode | undefined {
  return node.parent ? nodes.get(node.parent) : undefined;
}

export function childrenOf(nodes: Nodes, node: TreeNode): TreeNode[] {
  return node.children.flatMap((id) => nodes.get(id) ?? []);
}

/** The children that an `index` counts. */
export function elementsIn(nodes: Nodes, node: TreeNode): TreeNode[] {
  return childrenOf(nodes, node).filter(isElement);
}

/** The node, then its ancestors. */
export function lineage(nodes: Nodes, node: TreeNode): TreeNode[] {
  const line = [];
  for (let at: TreeNode | undefined = node; at; at = parentOf(nodes, at)) line.push(at);
  return line;
}

/** The first node at or beneath `top` that passes the test. */
export function findBeneath(nodes: Nodes, top: TreeNode, test: (node: TreeNode) => boolean): TreeNode | undefined {
  if (test(top)) return top;
  for (const id of top.children) {
    const child = nodes.get(id);
    const found = child && findBeneath(nodes, child, test);
    if (found) return found;
  }
  return undefined;
}

export function isWords(node: TreeNode): boolean {
  return node.kind === "text" && /\S/.test(textOf(node.properties.text) ?? "");
}

export function holdsWords(nodes: Nodes, node: TreeNode): boolean {
  return childrenOf(nodes, node).some(isWords);
}

/** The start of the text at or beneath a node. */
export function excerptOf(nodes: Nodes, node: TreeNode, length = 60): string {
  let text = "";
  findBeneath(nodes, node, (part) => {
    if (part.kind === "text") text += textOf(part.properties.text) ?? "";
    return text.trim().length > length;
  });
  return text.replaceAll(/\s+/g, " ").trim().slice(0, length);
}
