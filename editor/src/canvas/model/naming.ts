// What people call an element, and the icon that stands for it.

import {
  AppWindow, Component, GitBranch, Heading, Image, Link, List, type LucideIcon, Menu, Minus, MousePointerClick, PanelBottom, PanelTop, Pilcrow, Quote,
  Repeat, Rows3, Shapes, Square, SquareDashed, Table, TextCursorInput, Type, Video,
} from "lucide-react";

import { capitalized } from "../../kit";
import { attributeOf, labelOf, tagOf, type TreeNode } from "./nodes";

const KINDS: [tags: string, name: string, icon: LucideIcon][] = [
  ["body", "Body", AppWindow],
  ["main", "Main", AppWindow],
  ["header", "Header", PanelTop],
  ["footer", "Footer", PanelBottom],
  ["nav", "Navigation", Menu],
  ["section", "Section", Rows3],
  ["article", "Article", Rows3],
  ["div", "Block", Square],
  ["h1 h2 h3 h4 h5 h6", "Heading", Heading],
  ["p", "Paragraph", Pilcrow],
  ["span small time label figcaption summary dt dd cite code", "Text", Type],
  ["strong b", "Bold", Type],
  ["em i", "Italic", Type],
  ["a", "Link", Link],
  ["button", "Button", MousePointerClick],
  ["img picture", "Image", Image],
  ["video", "Video", Video],
  ["svg", "Graphic", Shapes],
  ["ul ol dl", "List", List],
  ["li", "Item", Minus],
  ["blockquote", "Quote", Quote],
  ["hr", "Divider", Minus],
  ["table", "Table", Table],
  ["tr", "Row", Table],
  ["td th", "Cell", Table],
  ["form", "Form", TextCursorInput],
  ["input textarea select", "Field", TextCursorInput],
];
const BY_TAG = new Map(KINDS.flatMap(([tags, name, icon]) => tags.split(" ").map((tag) => [tag, { name, icon }] as const)));

const TEMPLATES: [attribute: string, icon: LucideIcon, name: (value: string) => string][] = [
  ["component", Component, (slug) => slug],
  ["each", Repeat, (list) => `Each of ${list}`],
  ["if", GitBranch, (condition) => `If ${condition}`],
  ["outlet", SquareDashed, () => "Outlet"],
];

function kindOf(node: TreeNode): { name: string; icon: LucideIcon } {
  const tag = tagOf(node);
  for (const [attribute, icon, name] of tag === "template" ? TEMPLATES : []) {
    const value = attributeOf(node, attribute);
    if (value !== undefined) return { name: name(value), icon };
  }
  return BY_TAG.get(tag) ?? { name: capitalized(tag), icon: Square };
}

export const nameOf = (node: TreeNode) => labelOf(node) ?? kindOf(node).name;
export const iconOf = (node: TreeNode) => kindOf(node).icon;
