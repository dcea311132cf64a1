// Words for what the server names by id or by UTC time.

import { titleOf } from "../app/documents";
import { call, noFrame, useRead } from "../data";
import { exactTime } from "../kit";

/** A conflict is worded for the writer who met it. A reader of a preview wants their own time zone, and no blame. */
export function forPeople(conflict: string): string {
  return conflict.replace(/ at (\d{4}-\S+Z) \(event (\d+)\)(, which you have not seen)?/, (_, at: string, seq: string) => ` on ${exactTime(at)} (#${seq})`);
}

/** The title of any document, even a deleted one: its last change names it. */
export function useTitleOf(documentId: string | undefined): string | undefined {
  async function load() {
    const [last] = (await call("history_list", { documentId, limit: 20 })).events.filter(({ revertible }) => revertible);
    const [document] = last ? (await call("history_diff", { documentId, from: String(last.seq - 1), to: String(last.seq), maxBytes: 2_000 })).documents : [];
    return document ? titleOf(document) : "Untitled";
  }
  return useRead(documentId ? `title ${documentId}` : null, load, { on: noFrame }).data;
}
