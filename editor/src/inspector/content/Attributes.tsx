// An element's tag and all its attributes.

import { X } from "lucide-react";

import { attributesOf, tagOf, type TreeNode, useEditor } from "../../canvas";
import { Button, Field } from "../../kit";
import { Combo } from "../controls/Combo";
import { Section } from "../controls/Section";
import { refuse } from "../controls/typed";
import { AttributeField, setAttributes } from "./fields";

const KIN = ["h1 h2 h3 h4 h5 h6 p div blockquote", "div section article header footer main nav aside figure", "ul ol", "span a button strong em small"].map((tags) => tags.split(" "));

export function Attributes({ node }: { node: TreeNode }) {
  const editor = useEditor();
  const tag = tagOf(node);
  const names = attributesOf(node).map(([name]) => name).filter((name) => name !== "class" && name !== "id" && (name !== "style" || editor.can("site.style.edit")));
  const kin = () => [...new Set(KIN.filter((tags) => tags.includes(tag)).flat())].map((value) => ({ value }));

  function add(typed: string) {
    const [, name, value = ""] = /^\s*([^\s="']+)\s*(?:=\s*["']?(.*?)["']?\s*)?$/s.exec(typed) ?? [];
    return name ? void setAttributes(editor, node, { [name]: value }, { typed }) : refuse('Write an attribute as name="value"');
  }

  return (
    <Section title="Attributes" startsClosed aside={names.length > 0 && <span className="faint small">{names.length}</span>}>
      {node.kind !== "root" && (
        <Field label="Tag">
          <Combo value={tag} suggestions={kin} onSave={(typed, options) => editor.run("site_update_node_props", { nodeId: node.id, patch: { tag: typed.trim() } }, options)} />
        </Field>
      )}
      <AttributeField node={node} name="id" label="ID" placeholder="For links to this spot" />
      {names.map((name) => (
        <AttributeField key={name} node={node} name={name} label={name} keepsEmpty after={<Button className="icon-button" variant="ghost" size="sm" icon={X} aria-label={`Remove ${name}`} onClick={() => void setAttributes(editor, node, { [name]: undefined })} />} />
      ))}
      <Combo aria-label="Add an attribute" className="mono" placeholder={'name="value"'} value="" onSave={add} />
    </Section>
  );
}
