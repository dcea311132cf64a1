// Views that let the canvas go first. When someone else changes the page, they are drawn once that is on the screen.
//
// A field that is edited must not wait like this: its text has to be that of the seq which its edit is based on.

import { startTransition, useEffect, useReducer, useRef } from "react";

import { type Store, useStore } from "../../kit/store";
import type { Draft } from "./draft";
import { useEditor } from "./editor";
import type { TreeNode } from "./nodes";

/** The store's present value. Only the redraw waits, and with `isSlow` it also gives way to input. */
export function useAfterPaint<Value>(store: Store<Value>, { isSlow = false } = {}): Value {
  const editor = useEditor();
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const value = store.get();
  const drawn = useRef(value);
  useEffect(() => void (drawn.current = value));
  useEffect(() => {
    const catchUp = () => store.get() !== drawn.current && (isSlow ? startTransition(redraw) : redraw());
    catchUp();
    return store.subscribe(() => editor.afterPaint(catchUp));
  }, [editor, store, isSlow]);
  return value;
}

export function useDraftAfterPaint(): Draft {
  const { draft } = useAfterPaint(useEditor().draft);
  if (!draft) throw new Error("This is only shown once the draft is here.");
  return draft;
}

/** A change of the selection itself does not wait. */
export function useSelectedAfterPaint(): TreeNode[] {
  const editor = useEditor();
  useAfterPaint(editor.draft);
  useStore(editor.selection);
  return editor.selected;
}
