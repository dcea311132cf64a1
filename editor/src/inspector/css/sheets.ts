// The stylesheets of the open page, followed for as long as a view shows them. Views share one copy of each.

import { startTransition, useEffect, useMemo, useReducer, useSyncExternalStore } from "react";

import { useEditor } from "../../canvas";
import { followDraft, type FollowedDraft } from "../../canvas/model/draft";
import { indexOf, type SheetIndex } from "./rules";

const followed = new Map<string, { sheet: FollowedDraft; views: number; stop: () => void }>();

function follow(id: string, onChange: () => void): () => void {
  const sheet = followed.get(id)?.sheet ?? followDraft(id);
  const entry = followed.get(id) ?? { sheet, views: 0, stop: sheet.start() };
  followed.set(id, entry);
  entry.views++;
  const stopListening = sheet.subscribe(onChange);
  return () => {
    stopListening();
    entry.views--;
    // The next page most likely has the same sheets.
    setTimeout(() => entry.views === 0 && followed.get(id) === entry && followed.delete(id) && entry.stop(), 2_000);
  };
}

/** The same sheets as of the last frame, which views draw a moment later. */
export function latestOf(sheets: readonly SheetIndex[]): SheetIndex[] {
  return sheets.map((shown) => {
    const draft = followed.get(shown.id)?.sheet.get().draft;
    return draft ? indexOf(draft) : shown;
  });
}

/** In cascade order, in the shape that `Loaded` takes. */
export function useSheets(): { data: SheetIndex[] | undefined; error: unknown; refresh: () => void } {
  const editor = useEditor();
  const { rendering } = editor;
  const { state } = rendering;
  // Not the whole state, which is new with every paint.
  const ids = useSyncExternalStore(state.subscribe, () => [...rendering.stylesheets.keys()].join());
  const isRendered = useSyncExternalStore(state.subscribe, () => state.get().seq !== undefined);
  const error = useSyncExternalStore(state.subscribe, () => state.get().error);
  const [version, changed] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    const stops = ids.split(",").filter(Boolean).map((id) => follow(id, () => editor.afterPaint(() => startTransition(changed))));
    changed();
    return () => stops.forEach((stop) => stop());
  }, [editor, ids]);

  return useMemo(() => {
    const sheets = ids.split(",").filter(Boolean).map((id) => followed.get(id)?.sheet);
    const drafts = sheets.flatMap((sheet) => sheet?.get().draft ?? []);
    return {
      data: isRendered && drafts.length === sheets.length ? drafts.map(indexOf) : undefined,
      error: sheets.find((sheet) => sheet?.get().error)?.get().error ?? error,
      refresh: () => [rendering.refresh(), ...sheets.map((sheet) => sheet?.reload())],
    };
  }, [ids, version, isRendered, error, rendering]);
}
