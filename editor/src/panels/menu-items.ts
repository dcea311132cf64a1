// A menu's items as an outline: a flat list in which each has a depth.

import type { ToolInput } from "../data";

export interface Line {
  depth: number;
  label?: string;
  page?: string;
  url?: string;
}

interface Item extends Omit<Line, "depth"> {
  children?: Item[];
}

const DEEPEST = 2;

export function linesOf(items: readonly Item[], depth = 0): Line[] {
  return items.flatMap(({ children = [], ...item }) => [{ ...item, depth }, ...linesOf(children, depth + 1)]);
}

export function itemsOf(lines: readonly Line[]): ToolInput<"site_set_menu">["items"] {
  const top: Item = {};
  const path = [top];
  for (const { depth, ...item } of lines) {
    const parent = path[depth] ?? path.at(-1) ?? top;
    (parent.children ??= []).push(item);
    path.splice(path.indexOf(parent) + 1, Infinity, item);
  }
  return top.children ?? [];
}

/** What each change would make of the outline, where it applies. An item takes those beneath it along. */
export function changesAt(lines: readonly Line[], at: number): Record<"up" | "down" | "in" | "out" | "remove", Line[] | undefined> {
  const depth = lines[at]?.depth ?? 0;
  const endOf = (start: number, level = depth) => [lines.findIndex((line, index) => index > start && line.depth <= level), lines.length].find((end) => end >= 0) ?? 0;
  const end = endOf(at);
  const [own, rest] = [lines.slice(at, end), lines.toSpliced(at, end - at)];
  const previous = lines.findLastIndex((line, index) => index < at && line.depth <= depth);
  const placed = (index: number, by = 0) => rest.toSpliced(index, 0, ...own.map((line) => ({ ...line, depth: line.depth + by })));
  const hasPrevious = lines[previous]?.depth === depth;
  return {
    up: hasPrevious ? placed(previous) : undefined,
    down: lines[end]?.depth === depth ? placed(endOf(end) - own.length) : undefined,
    in: hasPrevious && own.every((line) => line.depth < DEEPEST) ? placed(at, 1) : undefined,
    out: depth > 0 ? placed(endOf(at, depth - 1) - own.length, -1) : undefined,
    remove: rest,
  };
}
