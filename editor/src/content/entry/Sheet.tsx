// The page that is written on: cover, title, body and the fields that need room.

import { type KeyboardEvent, useEffect, useRef, useState } from "react";

import { exactTime, Notice, plural } from "../../kit";
import { type FieldDefinition, labelOf, titleOf } from "../collections";
import { Fields } from "../fields/Fields";
import { Cover } from "../fields/MediaInput";
import { MarkdownText, ModeSwitch, useMode, useSteadyText } from "../fields/text";
import { useDraft, useValue } from "./draft";
import { layoutOf } from "./layout";

const WORDS_A_MINUTE = 230;

/** Addresses and tags are not words. */
const countWords = (markdown: string) => markdown.replace(/\]\([^()\s]*\)|<[^<>\n]*>/g, "").match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}'’-]*/gu)?.length ?? 0;

export function Sheet() {
  const { collection, entry, readOnly } = useDraft();
  const { title, body, cover, below } = layoutOf(collection);
  const sheet = useRef<HTMLElement>(null);
  const goOn = () => sheet.current?.querySelector<HTMLElement>(".sheet-body [contenteditable], .entry-fields :is(input, select, textarea)")?.focus();
  return (
    <main ref={sheet} className="entry-sheet" data-article={body ? true : undefined}>
      <div className="sheet-column">
        {readOnly && <Notice>You can read this entry, but your role cannot change it.</Notice>}
        {entry.scheduleMissed && <Notice tone="warning">{entry.scheduleMissed}</Notice>}
        {entry.scheduledAt && <Notice tone="accent">Goes live on {exactTime(entry.scheduledAt)}, as it was when it was scheduled. To include later edits, schedule it again.</Notice>}
        {cover && <Cover field={cover} />}
        <h1 className={title ? "visually-hidden" : "sheet-title"}>{titleOf(entry)}</h1>
        {title && <Title field={title} onEnter={goOn} />}
        {body && <Body field={body} />}
        {below.length > 0 && <Fields fields={below} />}
      </div>
    </main>
  );
}

function Title({ field, onEnter }: { field: FieldDefinition; onEnter: () => void }) {
  const { entry, shown } = useDraft();
  const { text, set, leave, error, readOnly } = useValue(field.name);
  function change(typed: string) {
    const title = typed.replace(/\s*\n\s*/g, " ");
    // Without a slug, the server makes one from the title.
    set(title, entry.slugFollowsTitle && !shown.has("slug") ? { fields: { [field.name]: title, slug: null } } : undefined);
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
    event.preventDefault();
    onEnter();
  }
  return (
    <div>
      <div className="sheet-title" data-text={text}>
        <textarea ref={useSteadyText(text)} rows={1} aria-label={labelOf(field)} placeholder={labelOf(field)} autoFocus={!text} readOnly={readOnly} onChange={({ target }) => change(target.value)} onKeyDown={onKeyDown} onBlur={leave} />
      </div>
      {error && <p className="field-error" role="alert">{error}</p>}
    </div>
  );
}

function Body({ field }: { field: FieldDefinition }) {
  const { text, error } = useValue(field.name);
  const [mode, setMode] = useMode();
  const [words, setWords] = useState(() => countWords(text));
  useEffect(() => {
    const pause = setTimeout(() => setWords(countWords(text)), 250);
    return () => clearTimeout(pause);
  }, [text]);
  return (
    <div className="sheet-body">
      <MarkdownText path={field.name} label={labelOf(field)} mode={mode} />
      {error && <Notice tone="danger">{error}</Notice>}
      <div className="sheet-foot">
        <ModeSwitch label={labelOf(field)} mode={mode} onChange={setMode} />
        <span>{plural(words, "word")}{words >= WORDS_A_MINUTE && ` · ${Math.round(words / WORDS_A_MINUTE)} min`}</span>
      </div>
    </div>
  );
}
