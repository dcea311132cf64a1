// Where two texts differ, so that a change can be made in place: around a caret, or in another spelling of the text.

import { diffArrays } from "diff";

/** Past this many edits, the stretch between the first and the last is one change. */
const MAX_EDITS = 600;

/** `from`–`to` in the old sequence became `newFrom`–`newTo` in the new one. */
export interface Change {
  from: number;
  to: number;
  newFrom: number;
  newTo: number;
}

/** The changes between two lists, in order. Each item takes up `sizeOf` positions. */
export function changesBetween<Item>(old: readonly Item[], next: readonly Item[], same: (a: Item, b: Item) => boolean, sizeOf: (item: Item) => number = () => 1): Change[] {
  const shortest = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < shortest && same(old[head] as Item, next[head] as Item)) head++;
  while (head + tail < shortest && same(old.at(-1 - tail) as Item, next.at(-1 - tail) as Item)) tail++;
  const [removed, added] = [old.slice(head, old.length - tail), next.slice(head, next.length - tail)];
  const parts = diffArrays(removed, added, { comparator: same, maxEditLength: MAX_EDITS }) ?? [
    { value: removed, removed: true, added: false },
    { value: added, removed: false, added: true },
  ];

  const total = (items: readonly Item[]) => items.reduce((sum, item) => sum + sizeOf(item), 0);
  const changes: Change[] = [];
  let from = total(old.slice(0, head));
  let newFrom = from;
  for (const part of parts) {
    const size = total(part.value);
    const [to, newTo] = [part.added ? from : from + size, part.removed ? newFrom : newFrom + size];
    const last = changes.at(-1);
    if (part.added || part.removed) {
      if (last?.to === from && last.newTo === newFrom) Object.assign(last, { to, newTo });
      else changes.push({ from, to, newFrom, newTo });
    }
    [from, newFrom] = [to, newTo];
  }
  return changes;
}

export const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}]+|./gsu) ?? [];

export function textChanges(old: string, next: string): Change[] {
  return changesBetween(wordsOf(old), wordsOf(next), Object.is, (word) => word.length);
}

/** Where a position is after the changes. `side` says which end of a change it goes to when it is within one. */
export function mapPosition(changes: readonly Change[], position: number, side: "before" | "after"): number {
  const change = changes.findLast(({ from }) => from <= position);
  if (!change) return position;
  const { from, to, newFrom, newTo } = change;
  if (position > to || (position === to && from < to)) return position - to + newTo;
  return side === "before" || (position === from && from < to) ? newFrom : newTo;
}
