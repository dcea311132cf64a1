// Which of the unpublished documents go live.

import type { ToolOutput } from "../data";
import type { Wish } from "./open";

export type Change = ToolOutput<"admin_list_changes">["changes"][number];

/** The documents, and those that they use and that `follows` accepts, each with the one that brought it. */
function withUsed(changes: readonly Change[], ids: Iterable<string>, follows: (used: Change) => boolean): Map<string, Change | undefined> {
  const byId = new Map(changes.map((change) => [change.document.id, change]));
  const found = new Map<string, Change | undefined>([...ids].filter((id) => byId.has(id)).map((id) => [id, undefined]));
  for (const id of found.keys()) {
    const user = byId.get(id);
    for (const used of (user?.uses ?? []).flatMap((id) => byId.get(id) ?? [])) {
      if (used !== user && follows(used) && !found.get(used.document.id)) found.set(used.document.id, user);
    }
  }
  return found;
}

export function firstChoice(changes: readonly Change[], wish: Wish): Set<string> {
  const isReady = ({ document, isWithdrawn }: Change) => (document.kind !== "entry" || document.status === "deleted") && document.status !== "scheduled" && !isWithdrawn;
  const named = wish.documentIds ?? changes.filter(isReady).map(({ document }) => document.id);
  return new Set(withUsed(changes, named, (used) => !!wish.withUsed && isReady(used)).keys());
}

/** What was never published has to go with whatever uses it. */
export const goingLive = (changes: readonly Change[], chosen: ReadonlySet<string>) => withUsed(changes, chosen, ({ isLive }) => !isLive);
