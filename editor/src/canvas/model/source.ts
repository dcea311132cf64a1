// Markup as the tools take it, for the clipboard and for typed text. What the canvas shows never comes from here.

import { attributesOf, childrenOf, isBound, type Nodes, tagOf, textOf, type TreeNode } from "./nodes";
import { VOID } from "./places";

export function escapeHtml(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** Keeps braces in someone's words from being read as a binding. */
export function literal(text: string): string {
  return text.replaceAll("{{", '{{ "{{" }}');
}

export const takesBindings = (tag: string) => !["pre", "code", "style"].includes(tag);

export function attribute(name: string, source: string): string {
  return ` ${name}="${escapeHtml(source).replaceAll('"', "&quot;")}"`;
}

function spell(value: unknown, binds: boolean): string {
  const text = textOf(value) ?? "";
  return binds && !isBound(value) ? literal(text) : text;
}

export function attributeSource(node: TreeNode, binds: boolean): string {
  return attributesOf(node).map(([name, value]) => attribute(name, spell(value, binds && name !== "style"))).join("");
}

export function sourceOf(nodes: Nodes, node: TreeNode, binds = true): string {
  if (node.kind === "text") return escapeHtml(spell(node.properties.text, binds));
  if (node.kind === "comment") return `<!--${spell(node.properties.text, false)}-->`;
  const tag = tagOf(node);
  const content = childrenOf(nodes, node).map((child) => sourceOf(nodes, child, binds && takesBindings(tag))).join("");
  return node.kind === "root" ? content : `<${tag}${attributeSource(node, binds)}>${VOID.has(tag) ? "" : `${content}</${tag}>`}`;
}
