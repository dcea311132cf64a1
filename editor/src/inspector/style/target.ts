// Where a style is written: a selector, a state and a breakpoint.

import { type Breakpoint, classesOf, nameOf, tagOf, type TreeNode } from "../../canvas";
import type { SheetIndex } from "../css/rules";
import type { State } from "../css/syntax";

export interface Target {
  selector: string;
  state?: State;
  breakpoint: Breakpoint;
  /** The class that the element gets with its first style. */
  newClass?: string;
  /** The selector that the inspector chose as the one that is most this element's own. */
  isDefault: boolean;
}

export const classSelector = (name: string) => `.${CSS.escape(name)}`;
export const plainClassesOf = (node: TreeNode) => classesOf(node).join(" ").replaceAll(/\S*\{\{.*?\}\}\S*/g, "").split(" ").filter(Boolean);

/** The class that the fewest elements share. An element without one gets a new one, named for what it is. */
export function defaultSelector(node: TreeNode, sheets: readonly SheetIndex[], page?: Document): Pick<Target, "selector" | "newClass"> {
  const uses = (name: string) => page?.getElementsByClassName(name).length ?? 0;
  const [rarest] = plainClassesOf(node).reverse().sort((a, b) => uses(a) - uses(b));
  if (rarest) return { selector: classSelector(rarest) };
  if (node.kind === "root") return { selector: tagOf(node) };
  const stem = nameOf(node).toLowerCase().replaceAll(/[^\p{L}\p{N}]+/gu, "-").replaceAll(/^[-\d]+|-$/g, "") || tagOf(node);
  const isTaken = (name: string) => uses(name) > 0 || sheets.some(({ classes }) => classes.has(name));
  let newClass = stem;
  for (let number = 2; isTaken(newClass); number++) newClass = `${stem}-${number}`;
  return { selector: classSelector(newClass), newClass };
}

/** The queries that take over from a breakpoint at other widths, in the order in which they do. */
export function narrowerThan(chosen: Breakpoint, all: readonly Breakpoint[], view: Window): string[] {
  const rises = ({ id }: Breakpoint) => id.startsWith("min-");
  const edge = ({ id, width, mediaQuery }: Breakpoint) => (id.includes("-") ? width : Number(/\d+/.exec(mediaQuery ?? "")?.[0]));
  const step = (breakpoint: Breakpoint) => (rises(breakpoint) ? edge(breakpoint) : -edge(breakpoint));
  const follows = (other: Breakpoint) => !chosen.mediaQuery || (rises(other) === rises(chosen) && step(other) > step(chosen));
  const others = all.filter((other) => other.mediaQuery && !view.matchMedia(other.mediaQuery).matches && follows(other));
  return [...new Set(others.sort((a, b) => step(a) - step(b)).flatMap(({ mediaQuery }) => mediaQuery ?? []))];
}
