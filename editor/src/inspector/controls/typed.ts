// Text that is typed into a field and saved when the user leaves it. It is also saved when the field disappears, the
// tab closes or the site is published, and it is based on what the user saw when they began.

import { useEffect, useRef, useState } from "react";

import { useEditor } from "../../canvas";
import { onFlush } from "../../data";
import { toast } from "../../kit";

/** `false` refuses the text, which then stays in the field to be corrected. A promise keeps it there until it settles. */
export type Save = (text: string, options: { baseSeq: number }) => unknown;

/** Says why a text cannot be saved. */
export function refuse(why: string): false {
  toast(why, { tone: "danger" });
  return false;
}

export function useTyped(stored: string, save: Save) {
  const editor = useEditor();
  const [shown, setShown] = useState<{ text: string; isRefused?: boolean }>();
  const edit = useRef<{ text: string; before: string; baseSeq: number; save: Save }>(undefined);

  function type(text: string) {
    const { before = shown && !shown.isRefused ? shown.text : stored, baseSeq = editor.seq } = edit.current ?? {};
    edit.current = { text, before, baseSeq, save };
    setShown({ text });
  }

  function cancel() {
    edit.current = undefined;
    setShown(undefined);
  }

  function commit() {
    if (!edit.current) return;
    const { text, before, baseSeq, save } = edit.current;
    const outcome = text === before ? undefined : save(text, { baseSeq });
    edit.current = undefined;
    if (outcome === false) return setShown({ text, isRefused: true });
    if (!(outcome instanceof Promise)) return cancel();
    const saving = { text };
    setShown(saving);
    void outcome.finally(() => setShown((now) => (now === saving ? undefined : now)));
  }

  useEffect(() => {
    const stop = onFlush(commit);
    return () => {
      stop();
      commit();
    };
  }, []);

  return { text: shown?.text ?? stored, isTyping: !!edit.current, isRefused: !!shown?.isRefused, type, commit, cancel };
}
