// Markdown, HTML or CSS as its source.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { css } from "@codemirror/lang-css";
import { html } from "@codemirror/lang-html";
import { markdown, markdownLanguage } from "@codemirror/lang-markdown";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorState, type Extension, Transaction } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffectEvent, useLayoutEffect, useRef } from "react";

import { textChanges } from "../text-changes";

export interface TextEditorProps {
  value: string;
  onChange: (value: string) => void;
  label: string;
  readOnly: boolean;
}

const COLOURS = HighlightStyle.define([
  { tag: [tags.heading, tags.strong], fontWeight: "650" },
  { tag: tags.emphasis, fontStyle: "italic" },
  { tag: [tags.link, tags.tagName, tags.className, tags.keyword], color: "var(--accent)" },
  { tag: [tags.monospace, tags.attributeValue, tags.number, tags.color, tags.variableName], color: "var(--success)" },
  { tag: [tags.processingInstruction, tags.url, tags.angleBracket, tags.comment, tags.attributeName], color: "var(--text-faint)" },
]);

const LANGUAGES = { html, css, markdown: () => markdown({ base: markdownLanguage }) };

type SourceTextProps = TextEditorProps & { language: keyof typeof LANGUAGES; extensions?: Extension };

export default function SourceText({ value, onChange, label, readOnly, language, extensions: more }: SourceTextProps) {
  const mount = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const report = useEffectEvent(onChange);
  const current = useEffectEvent(() => value);

  useLayoutEffect(() => {
    const extensions = [
      // A carriage return stays a character of its line, so that it is saved as it was.
      EditorState.lineSeparator.of("\n"),
      EditorState.readOnly.of(readOnly),
      EditorView.lineWrapping,
      EditorView.scrollMargins.of(() => ({ bottom: 80 })),
      EditorView.contentAttributes.of({ "aria-label": label, spellcheck: String(language === "markdown") }),
      EditorView.updateListener.of(({ transactions, state }) => {
        if (transactions.some((tr) => tr.docChanged && !tr.annotation(Transaction.remote))) report(state.doc.toString());
      }),
      more ?? [],
      LANGUAGES[language](),
      syntaxHighlighting(COLOURS),
      history(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
    ];
    const created = new EditorView({ parent: mount.current ?? undefined, doc: current(), extensions });
    view.current = created;
    return () => created.destroy();
  }, [label, readOnly, language, more]);

  useLayoutEffect(() => {
    const shown = view.current?.state.doc.toString() ?? value;
    if (shown === value) return;
    const changes = textChanges(shown, value).map(({ from, to, newFrom, newTo }) => ({ from, to, insert: value.slice(newFrom, newTo) }));
    view.current?.dispatch({ changes, annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)] });
  }, [value]);

  return <div ref={mount} className="source-text" />;
}
