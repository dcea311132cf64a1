// The selection's HTML and the page's CSS as text. An edit is based on what was read, so others' changes are merged
// with it, or shown as a conflict.

import { autocompletion, closeBrackets } from "@codemirror/autocomplete";
import { search, searchKeymap } from "@codemirror/search";
import { Decoration, EditorView, keymap, lineNumbers, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { Paintbrush, X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";

import { isFrozen, nameOf, useDraft, useEditor, useSelected } from "../../canvas";
import SourceText from "../../content/prose/SourceText";
import { call, type FrameFilter, touchesDocument, useRead } from "../../data";
import { Button, Chip, Empty, ErrorNotice, IconButton, Kbd, Loaded, Notice, Segmented, Select, toast } from "../../kit";
import { useSheets } from "../css/sheets";
import { codeView } from "./open";
import { useUnapplied } from "./unapplied";
import "./code.css";

const UIDS = new MatchDecorator({ regexp: / uid="\w+"/g, decoration: Decoration.mark({ class: "code-uid" }) });
const fadeUids = ViewPlugin.define(
  (view) => ({
    marks: UIDS.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = UIDS.updateDeco(update, this.marks);
    },
  }),
  { decorations: ({ marks }) => marks },
);
const applyKeys = keymap.of([{ key: "Mod-Enter", run: () => true }, ...searchKeymap]);
const EXTENSIONS = [applyKeys, lineNumbers(), closeBrackets(), autocompletion(), search({ top: true }), fadeUids, EditorView.contentAttributes.of({ tabindex: "0" })];

export default function CodeView({ language }: { language: "html" | "css" }) {
  return <section className="code-view" aria-label="Code">{language === "html" ? <Html /> : <Css />}</section>;
}

function Html() {
  const editor = useEditor();
  const { id, root } = useDraft();
  const [node = root] = useSelected();
  return (
    <Source
      key={node.id}
      subject={node.id}
      language="html"
      title={<span className="soft truncate">{nameOf(node)}</span>}
      readOnly={isFrozen(editor.nodes, node)}
      on={touchesDocument(id)}
      read={() => call("site_get_node_html", { nodeId: node.id }).then(({ html, seq }) => ({ text: html, seq }))}
      write={(html, options) => editor.run("site_replace_node_html", { nodeId: node.id, html }, options)}
    />
  );
}

function Css() {
  const editor = useEditor();
  const sheets = useSheets();
  const [chosen, setChosen] = useState<string>();
  const sheet = sheets.data?.find(({ id }) => id === chosen) ?? sheets.data?.at(-1);
  if (!sheet) return <><Bar language="css" /><Loaded query={sheets}>{() => <Empty icon={Paintbrush} title="This page has no stylesheet yet">Style any element, and it gets one.</Empty>}</Loaded></>;
  const title = (
    <Select size="sm" aria-label="Stylesheet" value={sheet.id} onChange={({ target }) => setChosen(target.value)}>
      {sheets.data?.map(({ id, slug }) => <option key={id} value={id}>{slug}.css</option>)}
    </Select>
  );
  return (
    <Source
      key={sheet.id}
      subject={sheet.id}
      language="css"
      title={title}
      on={touchesDocument(sheet.id)}
      read={() => call("editor_read_css", { stylesheet: sheet.id }).then(({ css, seq }) => ({ text: css, seq }))}
      write={(css, options) => editor.run("editor_write_css", { stylesheet: sheet.id, css }, options)}
    />
  );
}

function Bar({ language, children }: { language: "html" | "css"; children?: ReactNode }) {
  const editor = useEditor();
  const options = [
    { value: "html", label: "HTML", disabled: !editor.can("site.structure.edit") },
    { value: "css", label: "CSS", disabled: !editor.can("site.style.edit") },
  ] as const;
  return (
    <div className="code-bar row">
      <Segmented size="sm" label="Language" options={options} value={language} onChange={codeView.set} />
      {children ?? <span className="grow" />}
      <IconButton size="sm" icon={X} label="Close the code view" side="top" onClick={() => codeView.set(undefined)} />
    </div>
  );
}

interface SourceProps {
  subject: string;
  language: "html" | "css";
  title: ReactNode;
  readOnly?: boolean;
  on: FrameFilter;
  read: () => Promise<{ text: string; seq: number }>;
  write: (text: string, options: { baseSeq: number; typed: string; quiet: true }) => Promise<{ warnings?: string[] } | undefined>;
}

function Source({ subject, language, title, readOnly = false, on, read, write }: SourceProps) {
  const stored = useRead(`code ${subject}`, read, { on });
  const [unapplied, keep] = useUnapplied(subject);
  const [error, setError] = useState<unknown>();
  const [isBusy, setBusy] = useState(false);
  const latest = useRef<string>(undefined);

  function change(text: string) {
    latest.current = text;
    if (!stored.data) return;
    const { before, baseSeq } = unapplied ?? { before: stored.data.text, baseSeq: stored.data.seq };
    keep(text === stored.data.text ? undefined : { text, before, baseSeq });
  }

  async function apply() {
    if (!unapplied || isBusy) return;
    const { text, baseSeq } = unapplied;
    latest.current = text;
    setBusy(true);
    setError(undefined);
    try {
      const result = await write(text, { baseSeq, typed: text, quiet: true });
      if (result?.warnings?.length) toast("Applied, with remarks", { description: result.warnings.slice(0, 3).join(" ") });
      await stored.refresh();
      if (latest.current === text) keep();
    } catch (refusal) {
      setError(refusal);
    }
    setBusy(false);
  }

  return (
    <>
      <Bar language={language}>
        {title}
        <span className="grow" />
        {unapplied && <Chip tone="warning" dot>Not applied</Chip>}
        {unapplied && <Button size="sm" variant="ghost" onClick={() => [keep(), setError(undefined)]}>Discard</Button>}
        <Button size="sm" variant={unapplied ? "primary" : "secondary"} disabled={!unapplied} busy={isBusy} onClick={() => void apply()}>Apply<Kbd keys="Mod+↵" /></Button>
      </Bar>
      <ErrorNotice error={error} />
      {!error && !isBusy && unapplied && stored.data && unapplied.before !== stored.data.text && <Notice>This has changed since you began. Apply keeps both, and asks where they clash.</Notice>}
      <div
        className="code-text"
        onKeyDown={(event) => {
          if (!(event.ctrlKey || event.metaKey) || !["Enter", "s"].includes(event.key)) return;
          event.preventDefault();
          void apply();
        }}
      >
        <Loaded query={stored}>
          {({ text }) => <SourceText language={language} label={language.toUpperCase()} value={unapplied?.text ?? text} readOnly={readOnly} onChange={change} extensions={EXTENSIONS} />}
        </Loaded>
      </div>
    </>
  );
}
