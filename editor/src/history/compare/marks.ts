// Marks on a rendered page. They are CSS and highlights only, so the page lays out as it did.

import { diffWordsWithSpace } from "diff";

import { byUid } from "../../canvas/view/rendering";
import type { Surface } from "../../canvas/view/surface";
import type { ToolOutput } from "../../data";

export type Comparison = ToolOutput<"history_compare">;
export type Shown = NonNullable<Comparison["shown"]>;
export type Difference = Shown["changes"][number];
export type Side = "before" | "after";

/** A frame holds the site's own colours in either theme, so these are not tokens. */
const COLOURS = { added: "#12a150", removed: "#e5383f", changed: "#e89b0c", moved: "#4f60e6" };
const WORDS = "daybook-words";
/** Texts that differ by more than this are shown as replaced whole. */
const MAX_EDITS = 1_000;

export function wordChanges(before: string, after: string) {
  return diffWordsWithSpace(before, after, { maxEditLength: MAX_EDITS }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
}

/** The root stands for a title or an address, which are nowhere on the page. */
function elementOf(surface: Surface | undefined, { nodeId }: Difference) {
  const element = surface?.find(nodeId);
  return element && element !== surface?.document.body ? element : undefined;
}

export function mark(side: Side, surface: Surface, other: Surface | undefined, differences: readonly Difference[]) {
  const visible = differences.filter((difference) => elementOf(surface, difference));
  const outlines = visible.map(({ nodeId, change }) => {
    const colour = COLOURS[change];
    return `${byUid(nodeId)}{outline:3px solid ${colour}!important;outline-offset:3px!important;box-shadow:0 0 0 11px ${colour}26!important}`;
  });
  const words = `::highlight(${WORDS}){background:${COLOURS[side === "before" ? "removed" : "added"]}4d}`;
  surface.override("marks", `${outlines.join("")}${words}`);

  const ranges = [...new Map(visible.map((difference) => [difference.nodeId, difference])).values()].flatMap((difference) => {
    const [here, there] = [elementOf(surface, difference), elementOf(other, difference)];
    return here && there ? changedWords(side, here, there) : [];
  });
  // Firefox before 140 has no highlights, and shows the outlines alone.
  surface.window.CSS.highlights?.set(WORDS, new surface.window.Highlight(...ranges));
}

function changedWords(side: Side, here: Element, there: Element): Range[] {
  const parts = side === "before" ? wordChanges(here.textContent, there.textContent) : wordChanges(there.textContent, here.textContent);
  const texts = here.ownerDocument.createTreeWalker(here, NodeFilter.SHOW_TEXT);
  let [text, start, offset] = [texts.nextNode() as Text | null, 0, 0];
  const place = (at: number): [Node, number] => {
    while (text && start + text.length < at) [start, text] = [start + text.length, texts.nextNode() as Text | null];
    return text ? [text, at - start] : [here, here.childNodes.length];
  };
  const ranges = [];
  for (const { value, added, removed } of parts) {
    if (side === "before" ? added : removed) continue;
    if (added || removed) {
      const range = here.ownerDocument.createRange();
      range.setStart(...place(offset));
      range.setEnd(...place(offset + value.length));
      ranges.push(range);
    }
    offset += value.length;
  }
  return ranges;
}

/** Scrolls each side to the first of these differences that is on the page, unless it is in view already. */
export function reveal(surfaces: readonly Surface[], differences: readonly Difference[]) {
  const difference = differences.find((difference) => surfaces.some((surface) => elementOf(surface, difference)));
  const tops = surfaces.map((surface) => {
    const box = difference && elementOf(surface, difference)?.getBoundingClientRect();
    const { scrollY, innerHeight } = surface.window;
    if (!box) return undefined;
    return box.top >= 0 && box.bottom <= innerHeight ? scrollY : scrollY + box.top - Math.max(96, (innerHeight - box.height) / 2);
  });
  surfaces.forEach((surface, index) => {
    const top = tops[index] ?? tops.find((top) => top !== undefined);
    if (top !== undefined) surface.window.scrollTo({ top, behavior: "instant" });
  });
}
