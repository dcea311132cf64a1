// Inputs for text, in which others' edits arrive without moving the caret.

import { lazy, Suspense, useLayoutEffect, useRef, useState } from "react";

import { Input, Loading, Segmented, Textarea } from "../../kit";
import { useValue } from "../entry/draft";
import { mapPosition, textChanges } from "../text-changes";

const RichText = lazy(() => import("../prose/RichText"));
const SourceText = lazy(() => import("../prose/SourceText"));

/** A ref that keeps an input's value at `text`. Setting the value, as React would, sends the caret to the end. */
export function useSteadyText<Control extends HTMLInputElement | HTMLTextAreaElement = HTMLTextAreaElement>(text: string) {
  const ref = useRef<Control>(null);
  useLayoutEffect(() => {
    const input = ref.current;
    if (!input || input.value === text) return;
    const { value, selectionStart, selectionEnd } = input;
    input.value = text;
    if (document.activeElement !== input || selectionStart === null || selectionEnd === null) return;
    const changes = textChanges(value, input.value);
    input.setSelectionRange(mapPosition(changes, selectionStart, "before"), mapPosition(changes, selectionEnd, "before"));
  }, [text]);
  return ref;
}

interface PlainProps {
  path: string;
  isLong: boolean;
  /** The server may store it in another spelling. */
  isTidied?: boolean;
  placeholder?: string;
  inputMode?: "decimal" | "email" | "url";
  type?: "date";
}

export function PlainText({ path, isLong, isTidied, ...rest }: PlainProps) {
  const { text, set, leave, readOnly } = useValue(path);
  const ref = useSteadyText<HTMLInputElement & HTMLTextAreaElement>(text);
  const props = { ...rest, ref, readOnly, onBlur: leave, onChange: ({ target }: { target: { value: string } }) => set(target.value, { isPinned: isTidied }) };
  return isLong ? <Textarea {...props} /> : <Input autoComplete="off" {...props} />;
}

type Mode = "rich" | "source";
const MODE_KEY = "daybook.writing.mode";
const MODES = [{ value: "rich", label: "Rich text" }, { value: "source", label: "Markdown" }] as const;

/** It starts as the user last chose. */
export function useMode(): [Mode, (mode: Mode) => void] {
  const [mode, setMode] = useState<Mode>(() => (localStorage.getItem(MODE_KEY) === "source" ? "source" : "rich"));
  return [mode, (chosen) => (setMode(chosen), localStorage.setItem(MODE_KEY, chosen))];
}

export function ModeSwitch({ label, mode, onChange }: { label: string; mode: Mode; onChange: (mode: Mode) => void }) {
  return <Segmented size="sm" label={`How to edit ${label.toLowerCase()}`} options={MODES} value={mode} onChange={onChange} />;
}

export function MarkdownText({ path, label, mode }: { path: string; label: string; mode: Mode }) {
  const { text, set, readOnly } = useValue(path);
  const props = { value: text, label, readOnly, onChange: (typed: string) => set(typed) };
  return <Suspense fallback={<Loading rows={3} />}>{mode === "rich" ? <RichText {...props} /> : <SourceText language="markdown" {...props} />}</Suspense>;
}

export function MarkdownBox({ path, label }: { path: string; label: string }) {
  const [mode, setMode] = useMode();
  return (
    <div className="text-box">
      <MarkdownText path={path} label={label} mode={mode} />
      <ModeSwitch label={label} mode={mode} onChange={setMode} />
    </div>
  );
}

export function HtmlBox({ path, label }: { path: string; label: string }) {
  const { text, set, leave, readOnly } = useValue(path);
  return (
    <div className="text-box" onBlur={leave}>
      <Suspense fallback={<Loading rows={3} />}>
        <SourceText language="html" value={text} label={label} readOnly={readOnly} onChange={(typed) => set(typed, { isPinned: true })} />
      </Suspense>
    </div>
  );
}

export function JsonText({ path }: { path: string }) {
  const { value, text, isEdited, set, leave, readOnly } = useValue(path);
  function change(typed: string) {
    try {
      const parsed: unknown = typed.trim() ? JSON.parse(typed) : null;
      // As text, long numbers keep their digits.
      set(typed, { isPinned: true, fields: { [path]: parsed && typeof parsed === "object" ? typed : parsed } });
    } catch (error) {
      set(typed, { isPinned: true, error: `This is not JSON. ${(error as SyntaxError).message}.` });
    }
  }
  const ref = useSteadyText(isEdited || value === undefined ? text : JSON.stringify(value, null, 2));
  return <Textarea ref={ref} className="mono" spellCheck={false} placeholder="{ }" readOnly={readOnly} onBlur={leave} onChange={({ target }) => change(target.value)} />;
}
