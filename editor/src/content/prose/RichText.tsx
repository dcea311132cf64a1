// Rich text over Markdown. It reports a change only when the user makes one.

import { Plus } from "lucide-react";
import type { EditorState } from "prosemirror-state";
import type { EditorView } from "prosemirror-view";
import "prosemirror-gapcursor/style/gapcursor.css";
import "prosemirror-view/style/prosemirror.css";
import { useEffectEvent, useLayoutEffect, useRef, useState } from "react";

import { useCan, useSession } from "../../data";
import { Button, Spinner, toastError } from "../../kit";
import { addressOf, type MediaFile, MediaPicker, upload } from "../../media";
import { kindOf, nameOf } from "../../media/file";
import { follow } from "../markdown/follow";
import { schema } from "../markdown/schema";
import { MarkdownSource } from "../markdown/source";
import { BlockMenu, slashSearch } from "./BlockMenu";
import { insertBlock } from "./commands";
import "./prose.css";
import type { TextEditorProps } from "./SourceText";
import { Toolbar } from "./Toolbar";
import { createView } from "./view";

export default function RichText({ value, onChange, label, readOnly }: TextEditorProps) {
  const { site } = useSession();
  const can = useCan();
  const mount = useRef<HTMLDivElement>(null);
  const menuKeys = useRef<(event: KeyboardEvent) => boolean>(null);
  const [markdown] = useState(() => ({ shown: value, source: new MarkdownSource(value) }));
  const [view, setView] = useState<EditorView>();
  const [state, setState] = useState<EditorState>();
  const [isFocused, setFocused] = useState(false);
  const [isSelecting, setSelecting] = useState(false);
  const [isAsking, setAsking] = useState(false);
  const [isPicking, setPicking] = useState(false);
  const [uploading, setUploading] = useState(0);

  function insertFile(file?: MediaFile) {
    if (!file || !view || view.isDestroyed) return;
    const address = addressOf(file);
    const content = kindOf(file) === "image" ? schema.node("image", { src: address, alt: file.alt ?? null }) : schema.text(nameOf(file), [schema.mark("link", { href: address })]);
    insertBlock(schema.node("paragraph", null, content))(view.state, view.dispatch);
    // The picker still holds the focus.
    setTimeout(() => view.focus());
  }
  const onFiles = useEffectEvent(async (files: File[]) => {
    setUploading((count) => count + 1);
    for (const file of files) await upload(file).then(insertFile, toastError);
    setUploading((count) => count - 1);
  });
  const report = useEffectEvent(onChange);

  useLayoutEffect(() => {
    if (!mount.current) return;
    const created = createView(mount.current, markdown.source.document, {
      siteUrl: site.url,
      onFiles: (files) => void onFiles(files),
      handleKeyDown(_, event) {
        if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return menuKeys.current?.(event);
        setAsking(true);
        return true;
      },
      dispatchTransaction(tr) {
        created.updateState(created.state.apply(tr));
        setState(created.state);
        if (!tr.docChanged || tr.getMeta("addToHistory") === false) return;
        const text = markdown.source.write(tr.doc);
        if (text !== markdown.shown) report((markdown.shown = text));
      },
    });
    setView(created);
    return () => created.destroy();
  }, [markdown, site.url]);

  useLayoutEffect(() => {
    view?.setProps({ editable: () => !readOnly, attributes: { class: "prose", role: "textbox", "aria-multiline": "true", "aria-label": label } });
  }, [view, readOnly, label]);

  // Before any further key, or that key's text would be saved over what has just come in.
  useLayoutEffect(() => {
    if (!view || value === markdown.shown) return;
    Object.assign(markdown, { shown: value, source: new MarkdownSource(value) });
    const tr = view.state.tr.setMeta("addToHistory", false);
    follow(tr, markdown.source.document);
    view.dispatch(tr);
  }, [view, value, markdown]);

  const isEditing = view && !readOnly && (isFocused || isAsking);
  const search = state && slashSearch(state);
  const $caret = (state ?? view?.state)?.selection.$from;
  const emptyLine = isEditing && $caret?.depth === 1 && $caret.parent.type === schema.nodes.paragraph && $caret.parent.content.size === 0 && view.nodeDOM($caret.before());
  return (
    <div className="rich-text">
      <div
        ref={mount}
        onFocus={() => setFocused(true)}
        onBlur={() => setFocused(false)}
        onMouseDown={() => {
          setSelecting(true);
          for (const end of ["mouseup", "dragend"]) addEventListener(end, () => setSelecting(false), { once: true });
        }}
      />
      {emptyLine instanceof HTMLElement && (
        <Button
          className="icon-button add-block"
          style={{ top: emptyLine.offsetTop }}
          size="sm"
          icon={Plus}
          tabIndex={-1}
          aria-label="Add a block"
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => view?.dispatch(view.state.tr.insertText("/"))}
        />
      )}
      {isEditing && !isSelecting && <Toolbar view={view} isAsking={isAsking} setAsking={setAsking} />}
      {isEditing && search !== undefined && <BlockMenu view={view} search={search} keys={menuKeys} onImage={can("media.read") ? () => setPicking(true) : undefined} />}
      {uploading > 0 && <p className="uploading row" role="status"><Spinner />Uploading…</p>}
      {isPicking && <MediaPicker onPick={insertFile} onClose={() => setPicking(false)} />}
    </div>
  );
}
