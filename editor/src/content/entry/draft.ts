// The open entry as its inputs see it: the last read, with the user's edits over it.

import { createContext, useContext } from "react";

import type { Collection, Entry } from "../collections";
import { type Edit, type Edits, isShown } from "./edits";

export interface Draft {
  entry: Entry;
  collection: Collection;
  edits: Edits;
  /** The edits that the read does not show yet. */
  shown: ReadonlyMap<string, Edit>;
  readOnly: boolean;
  /** It is a product, and the user does not manage the shop. */
  hasFixedPrices: boolean;
}

const BUILT_IN = ["slug", "publishedAt", "seoTitle", "seoDescription", "canonical", "robots"];
/** Of a product: its price, the list of its variants, and their prices. */
const PRICING = /^(price|variants(\.[^.]+\.price)?)$/;

export const DraftContext = createContext<Draft | undefined>(undefined);

export function useDraft(): Draft {
  const draft = useContext(DraftContext);
  if (!draft) throw new Error("No entry is open.");
  return draft;
}

export const shownOver = (entry: Entry, edits: ReadonlyMap<string, Edit>) => new Map([...edits].filter(([, edit]) => isShown(edit, entry.seq)));

export type Row = Record<string, unknown> & { id: string };

/** `path` is a field's name, or `repeater.ROW.name` at any depth. */
function valueAt(entry: Entry, path: string): unknown {
  const own = (holder: object, name: string): unknown => Object.getOwnPropertyDescriptor(holder, name)?.value;
  const step = (holder: unknown, name: string) => (Array.isArray(holder) ? (holder as Row[]).find(({ id }) => id === name) : holder && own(holder, name));
  return path.split(".").reduce(step, entry.fields) ?? (BUILT_IN.includes(path) ? own(entry, path) : undefined);
}

/** One value of the entry, and the ways to change it. */
export function useValue(path: string) {
  const { entry, edits, shown, readOnly, hasFixedPrices } = useDraft();
  const isFixedPrice = hasFixedPrices && PRICING.test(path);
  const edit = shown.get(path);
  const value = edit ? edit.value : valueAt(entry, path);
  return {
    value,
    text: value === null || value === undefined ? "" : String(value),
    isEdited: Boolean(edit),
    // Half of an address is not yet a mistake.
    error: edit?.isPinned ? undefined : edit?.error,
    readOnly: readOnly || isFixedPrice,
    isFixedPrice,
    set: (next: unknown, options?: Partial<Edit>) => edits.change(path, { value: next, fields: { [path]: next }, baseSeq: entry.seq, ...options }),
    leave: () => edits.leave(path),
  };
}
