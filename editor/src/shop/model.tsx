// What the shop's screens share.

import { useState } from "react";

import { type ToolOutput, touchesKind } from "../data";
import { Button, Chip, plural, type Tone } from "../kit";

export type ShopListing = ToolOutput<"commerce_get_shop">;
export type Product = NonNullable<ShopListing["products"]>[number];
export type Discount = NonNullable<ShopListing["discounts"]>[number];
export type Order = ToolOutput<"commerce_list_orders">["orders"][number];

export const ON_SHOP = { on: touchesKind("entry", "collection"), keepPrevious: true };
export const PAGE_SIZE = 50;

/** The server's digits, all of them and no others, in the user's own notation. */
export function money(amount: string, currency: string): string {
  const digits = amount.split(".")[1]?.length ?? 0;
  return new Intl.NumberFormat(undefined, { style: "currency", currency, minimumFractionDigits: digits, maximumFractionDigits: digits }).format(Number(amount));
}

export const STATUSES: Record<Order["status"], [string, Tone]> = {
  placed: ["Placed", "warning"],
  paid: ["Paid", "accent"],
  fulfilled: ["Fulfilled", "success"],
  cancelled: ["Cancelled", "neutral"],
  refunded: ["Refunded", "neutral"],
};

export function OrderChip({ status }: Pick<Order, "status">) {
  const [label, tone] = STATUSES[status];
  return <Chip tone={tone} dot>{label}</Chip>;
}

/** A list's pages. It goes back to the first when `filter` changes. */
export function usePaging(filter: string) {
  const [state, setState] = useState({ filter, cursors: [] as string[] });
  const cursors = state.filter === filter ? state.cursors : [];
  const footer = (list: { total: number; next?: string | null } | undefined, noun: string) => {
    const next = list?.next;
    if (!list || (!next && cursors.length === 0)) return undefined;
    return (
      <>
        <span className="grow faint">{plural(list.total, noun)}</span>
        <Button size="sm" disabled={cursors.length === 0} onClick={() => setState({ filter, cursors: cursors.slice(0, -1) })}>Previous</Button>
        <Button size="sm" disabled={!next} onClick={() => next && setState({ filter, cursors: [...cursors, next] })}>Next</Button>
      </>
    );
  };
  return { cursor: cursors.at(-1), footer };
}
