// What an element says and shows: its text, its link and its image.

import { FileText, ImageUp, Pencil } from "lucide-react";
import { useState } from "react";

import { SuggestAlt } from "../../agent/SuggestAlt";
import { attributeOf, childrenOf, isBound, lineage, tagOf, type TreeNode, useDraft, useEditor } from "../../canvas";
import { perform } from "../../canvas/model/actions";
import { canReplaceImage, replaceImage } from "../../canvas/model/images";
import { TEXTUAL } from "../../canvas/model/places";
import { literal } from "../../canvas/model/source";
import { showsBinding, textAround } from "../../canvas/text/content";
import { addressOf as linkAddress } from "../../canvas/text/formatting";
import { Button, Switch } from "../../kit";
import { useStore } from "../../kit/store";
import { ImagePicker } from "../../media/ImagePicker";
import { usePages } from "../../pages/list";
import { Section } from "../controls/Section";
import { TextBox } from "../controls/TextBox";
import { AttributeField, BindMenu, setAttributes, spelling } from "./fields";

export function Content({ node }: { node: TreeNode }) {
  const editor = useEditor();
  const { nodes } = useDraft();
  const children = childrenOf(nodes, node);
  const isPlain = node.kind === "element" && tagOf(node) !== "style" && children.length <= 1 && (children[0] ? children[0].kind === "text" : TEXTUAL.has(tagOf(node)));
  const isRich = !isPlain && !!textAround(nodes, node);
  const link = lineage(nodes, node).find((above) => tagOf(above) === "a");
  const isImage = tagOf(node) === "img";
  if (!isPlain && !isRich && !link && !isImage) {
    return editor.can("site.style.edit") ? null : <p className="inspector-note">{showsBinding(nodes, node) ? "This comes from the site's content." : "Choose a text, a link or an image to change it."}</p>;
  }
  return (
    <Section title="Content">
      {isPlain && <Text key={node.id} node={node} stored={children[0]?.properties.text} />}
      {isRich && <Button size="sm" icon={Pencil} onClick={() => perform(editor, "type")}>Edit the text on the page</Button>}
      {isImage && <Image key={node.id} node={node} />}
      {link && <Link key={`link ${link.id}`} node={link} />}
    </Section>
  );
}

function Text({ node, stored }: { node: TreeNode; stored: unknown }) {
  const editor = useEditor();
  const isCode = lineage(editor.nodes, node).some((above) => ["pre", "code"].includes(tagOf(above)));
  const { text, source } = isCode ? { text: typeof stored === "string" ? stored : "", source: String } : spelling(editor, stored);
  const restore = () => editor.surfaces.get().forEach((surface) => surface.restore(node.id));
  const save = (value: string, options?: { baseSeq: number; typed: string }) => editor.run("site_update_node_props", { nodeId: node.id, patch: { text: value } }, options).finally(restore);

  function preview(typed?: string) {
    if (typed === undefined || typed.includes("{{")) return restore();
    for (const surface of editor.surfaces.get().values()) {
      for (const element of surface.findAll(node.id)) element.textContent = typed;
      surface.moved();
    }
  }

  if (isBound(stored) && !editor.can("site.structure.edit")) return <p className="faint small">This text comes from the site's content, and is changed there.</p>;
  return (
    <div className="text-field">
      <TextBox aria-label="Text" data-bound={isBound(stored) || undefined} value={text} onPreview={preview} onSave={(typed, { baseSeq }) => save(source(typed), { baseSeq, typed })} />
      {!isCode && <BindMenu node={node} what="the text" isOn={isBound(stored)} onBind={(bound) => void save(bound ?? literal(editor.surface?.find(node.id)?.textContent ?? ""))} />}
    </div>
  );
}

function Link({ node }: { node: TreeNode }) {
  const editor = useEditor();
  const pages = usePages().data?.documents ?? [];
  const suggestions = () => [
    ...pages.flatMap(({ kind, path, title }) => (kind === "page" && path ? { value: path, label: title, detail: path, lead: <FileText aria-hidden /> } : [])),
    ...[...(editor.surface?.document.querySelectorAll("body [id]:not(svg *)") ?? [])].map((element) => ({ value: `#${element.getAttribute("id")}`, detail: "On this page" })),
  ];
  return (
    <>
      <AttributeField node={node} name="href" label="Link" placeholder="A page, or any address" suggestions={suggestions} read={linkAddress} opensOnClick keepsEmpty binds />
      <Switch label="Open in a new tab" checked={attributeOf(node, "target") === "_blank"} onChange={({ target }) => void setAttributes(editor, node, { target: target.checked ? "_blank" : undefined })} />
    </>
  );
}

function Image({ node }: { node: TreeNode }) {
  const editor = useEditor();
  const [isPicking, setPicking] = useState(false);
  useStore(editor.rendering.state);
  const shown = editor.surface?.find(node.id) as HTMLImageElement | null | undefined;
  const arranges = editor.can("site.structure.edit");
  const src = attributeOf(node, "src") ?? "";
  const isInLibrary = editor.can("media.read") && src.includes("/media/") && !isBound(node.properties["@src"]) && !isBound(node.properties["@alt"]);

  return (
    <>
      <div className="image-well">
        {shown?.src && <img src={shown.src} alt="" />}
        {canReplaceImage(editor, node) && <Button size="sm" icon={ImageUp} onClick={() => setPicking(true)}>Replace image</Button>}
      </div>
      {arranges && <AttributeField node={node} name="src" label="Source" binds />}
      <AttributeField node={node} name="alt" label="Alt text" placeholder="Describe what it shows" keepsEmpty binds />
      {isInLibrary && <SuggestAlt file={src} alt={attributeOf(node, "alt") ?? ""} onSuggest={(alt) => void setAttributes(editor, node, { alt: literal(alt) })} />}
      {isPicking && <ImagePicker onPick={(file) => void replaceImage(editor, node, file)} onClose={() => setPicking(false)} />}
    </>
  );
}
