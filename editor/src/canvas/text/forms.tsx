// The floating bar's small forms: where a link leads, and which image is shown.

import { Check, ImageUp, Unlink } from "lucide-react";
import { type ReactNode, useId, useState } from "react";

import { touchesKind, useQuery } from "../../data";
import { Button, IconButton, Input, toast } from "../../kit";
import type { MediaFile } from "../../media/file";
import { ImagePicker } from "../../media/ImagePicker";
import { holderOf } from "../model/actions";
import { type Editor, useEditor } from "../model/editor";
import { canReplaceImage, replaceImage } from "../model/images";
import { attributeOf, isBound, type TreeNode } from "../model/nodes";
import { literal } from "../model/source";
import { addressOf, linkAtCaret, setLink } from "./formatting";

const ON_PAGES = { on: touchesKind("page") };

function close(editor: Editor) {
  editor.form.set(undefined);
  const typing = editor.typing.get();
  if (typing) typing.focus();
  else editor.focusCanvas();
}

function BarForm({ onSubmit, children }: { onSubmit: () => void; children: ReactNode }) {
  const editor = useEditor();
  return (
    <form
      className="floating-tools"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
      onKeyDown={({ key, target, currentTarget }) => key === "Escape" && currentTarget.contains(target as Node) && close(editor)}
    >
      {children}
      <IconButton type="submit" size="sm" side="top" icon={Check} label="Apply" />
    </form>
  );
}

export function LinkForm({ node }: { node: TreeNode }) {
  const editor = useEditor();
  const typing = editor.typing.get();
  // Words inside a link cannot be another link, so there it is the whole link that changes.
  const whole = holderOf(editor, node, "a");
  const inText = typing && !whole ? linkAtCaret(typing.element) : undefined;
  const [href, setHref] = useState((whole ? attributeOf(whole, "href") : inText?.getAttribute("href")) ?? "");
  const pages = useQuery("site_list_documents", { kind: "page" }, ON_PAGES).data?.documents ?? [];
  const list = useId();

  function apply(typed: string) {
    const address = addressOf(typed);
    if (address === undefined) return toast("A link cannot run a script", { tone: "danger" });
    close(editor);
    if (whole) void editor.run("site_update_node_props", { nodeId: whole.id, patch: { href: literal(address) } }, { typed });
    else if (typing) {
      setLink(typing.element, address);
      typing.changed();
    }
  }

  return (
    <BarForm onSubmit={() => apply(href)}>
      <Input size="sm" autoFocus aria-label="Link address" placeholder="Choose a page, or paste an address" list={list} value={href} onChange={({ target }) => setHref(target.value)} onFocus={({ target }) => target.select()} />
      <datalist id={list}>
        {pages.map(({ id, slug, locale, title }) => <option key={id} value={`/${[locale, slug === "index" ? "" : slug].filter(Boolean).join("/")}`}>{title}</option>)}
      </datalist>
      {inText && <IconButton size="sm" side="top" icon={Unlink} label="Remove link" onClick={() => apply("")} />}
    </BarForm>
  );
}

export function ImageForm({ node }: { node: TreeNode }) {
  const editor = useEditor();
  const stored = attributeOf(node, "alt") ?? "";
  const [alt, setAlt] = useState(stored);
  const [isPicking, setPicking] = useState(false);
  const canReplace = canReplaceImage(editor, node);
  const typed = alt === stored ? undefined : alt;

  function save(file?: MediaFile) {
    close(editor);
    if (file) void replaceImage(editor, node, file, typed);
    else if (typed !== undefined || attributeOf(node, "alt") === undefined) void editor.run("site_update_node_props", { nodeId: node.id, patch: { alt: literal(alt) } }, { typed });
  }

  return (
    <>
      <BarForm onSubmit={() => save()}>
        {canReplace && <Button size="sm" autoFocus icon={ImageUp} onClick={() => setPicking(true)}>Replace</Button>}
        <Input size="sm" autoFocus={!canReplace} aria-label="Description" placeholder="Describe it for those who cannot see it" readOnly={isBound(node.properties["@alt"])} value={alt} onChange={({ target }) => setAlt(target.value)} />
      </BarForm>
      {isPicking && <ImagePicker onPick={save} onClose={() => setPicking(false)} />}
    </>
  );
}
