// The table. It draws only the rows in view, and reads only the two pages that they can be on.

import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp } from "lucide-react";
import { type KeyboardEvent, type MouseEvent, useCallback, useEffect, useRef, useState } from "react";

import { call } from "../../data";
import { ErrorNotice, toastError } from "../../kit";
import { type Collection, isLong, labelOf, nameOf, titleField } from "../collections";
import type { Selection } from "./BulkActions";
import { EntryRow } from "./EntryRow";
import { places } from "./places";
import { columnsOf, type Listing, type Page, PAGE_ROWS, usePage } from "./view";

const ROW_HEIGHT = 52;
/** While the scrollbar is dragged, a page is read at most this often. */
const READ_MS = 90;
const LONGEST_RANGE = 1_000;

interface TableProps {
  collection: Collection;
  listing: Listing;
  first: Page;
  sort: string;
  onSort: (sort: string) => void;
  selecting?: { selection?: Selection; select: (selection?: Selection) => void };
}

function useThrottled(value: number): number {
  const [shown, setShown] = useState({ value, at: 0 });
  useEffect(() => {
    if (value === shown.value) return;
    const timer = setTimeout(() => setShown({ value, at: Date.now() }), Math.max(0, shown.at + READ_MS - Date.now()));
    return () => clearTimeout(timer);
  }, [value, shown]);
  return shown.value;
}

export function EntryTable({ collection, listing, first, sort, onSort, selecting }: TableProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const lastTicked = useRef<number>(undefined);
  const { slug } = collection;
  const left = places.get(slug);
  const initialOffset = left?.search === location.search ? left.scrollTop : 0;
  const virtual = useVirtualizer({ count: first.total, getScrollElement: () => scroller.current, estimateSize: () => ROW_HEIGHT, overscan: 8, initialOffset });
  const items = virtual.getVirtualItems();
  // The page nearest each half of the window, so that the next is there before its rows are.
  const middle = items[items.length >> 1]?.index ?? 0;
  const upper = useThrottled(Math.max(0, Math.round(middle / PAGE_ROWS) - 1));
  const reads = [usePage(collection, listing, upper), usePage(collection, listing, first.total > (upper + 1) * PAGE_ROWS && middle > PAGE_ROWS / 4 ? upper + 1 : upper)];
  const pages = [...reads.flatMap(({ data }) => data ?? []), first];
  const view = JSON.stringify(listing);
  useEffect(() => {
    if (places.get(slug)?.search === location.search) return;
    places.set(slug, { search: location.search, scrollTop: 0 });
    scroller.current?.scrollTo(0, 0);
    lastTicked.current = undefined;
  }, [slug, view]);

  const { columns } = columnsOf(collection);
  const title = titleField(collection);
  const columnCount = columns.length + 2 + Number(Boolean(selecting)) + Number(!collection.records);
  const { isAll = false, ids = new Set<string>() } = selecting?.selection ?? {};
  async function tick({ shiftKey }: MouseEvent, index: number, id: string) {
    const from = shiftKey ? (lastTicked.current ?? index) : index;
    lastTicked.current = index;
    const range = { offset: Math.min(from, index), limit: Math.min(LONGEST_RANGE, Math.abs(from - index) + 1), fields: [] };
    const ticked = from === index ? [{ id }] : (await call("content_list_documents", { ...listing, ...range })).documents;
    const next = new Set(ids);
    for (const row of ticked) next[ids.has(id) ? "delete" : "add"](row.id);
    selecting?.select({ isAll, ids: next });
  }

  const latestTick = useRef(tick);
  useEffect(() => void (latestTick.current = tick));
  const onTick = useCallback((...click: Parameters<typeof tick>) => void latestTick.current(...click).catch(toastError), []);

  function header(label: string, key: string | undefined, className: string, descendsFirst = false) {
    const order = sort === key ? "ascending" : sort === `-${key}` ? "descending" : undefined;
    const next = order === "ascending" || (!order && descendsFirst) ? `-${key}` : (key ?? "");
    return (
      <th key={label} scope="col" className={className} aria-sort={order}>
        {key ? <button type="button" onClick={() => onSort(next)}>{label}{order && (order === "ascending" ? <ArrowUp aria-hidden /> : <ArrowDown aria-hidden />)}</button> : label}
      </th>
    );
  }

  function row(index: number) {
    const page = pages.find(({ offset, rows }) => rows[index - offset]);
    const entry = page?.rows[index - page.offset];
    if (!page || !entry) return <tr key={index} aria-rowindex={index + 2} aria-busy><td colSpan={columnCount}><i className="row-skeleton" /></td></tr>;
    return <EntryRow key={index} index={index} collection={collection} entry={entry} page={page} isSelected={isAll !== ids.has(entry.id)} onTick={selecting && onTick} />;
  }

  return (
    <div ref={scroller} className="entry-table" onScroll={({ currentTarget: { scrollTop } }) => places.set(slug, { search: location.search, scrollTop })}>
      <ErrorNotice error={reads.find(({ error }) => error)?.error} />
      <table className="table" aria-label={nameOf(collection)} aria-rowcount={first.total + 1} onKeyDown={moveFocus}>
        <thead>
          <tr aria-rowindex={1}>
            {selecting && (
              <th className="tick">
                <label>
                  <input
                    ref={(box) => void (box && (box.indeterminate = ids.size > 0))}
                    type="checkbox"
                    aria-label="Select all"
                    checked={isAll}
                    onChange={() => selecting.select(selecting.selection ? undefined : { isAll: true, ids: new Set() })}
                  />
                </label>
              </th>
            )}
            {header(title ? labelOf(title) : "Entry", title?.name ?? "slug", "")}
            {columns.map((field) => header(labelOf(field), field.many || field.type === "multiSelect" || field.type === "relation" || isLong(field) ? undefined : field.name, "wide-only field-column"))}
            {!collection.records && header("Status", "$status", "status-column")}
            {header("Edited", "updatedAt", "wide-only time-column", true)}
          </tr>
        </thead>
        <tbody>
          <tr aria-hidden style={{ height: items[0]?.start ?? 0 }} />
          {items.map(({ index }) => row(index))}
          <tr aria-hidden style={{ height: virtual.getTotalSize() - (items.at(-1)?.end ?? 0) }} />
        </tbody>
      </table>
    </div>
  );
}

/** The arrow keys go to the same control in the next row. */
function moveFocus(event: KeyboardEvent) {
  const control = event.target as HTMLElement;
  const row = control.closest("tbody tr");
  const next = event.key === "ArrowDown" ? row?.nextElementSibling : event.key === "ArrowUp" ? row?.previousElementSibling : undefined;
  if (!next) return;
  event.preventDefault();
  next.querySelector<HTMLElement>(control.localName)?.focus();
}
