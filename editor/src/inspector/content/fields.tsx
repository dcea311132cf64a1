// Fields for an element's attributes, and the menu that binds one to data.

import { Unplug, Zap } from "lucide-react";
import type { ReactNode } from "react";

import { attributeOf, type Editor, isBound, lineage, textOf, type TreeNode, useDraft, useEditor } from "../../canvas";
import { literal } from "../../canvas/model/source";
import { Button, Field, Menu, MenuItem } from "../../kit";
import { useBindableCollections } from "../../pages/collections";
import { Combo, type ComboProps } from "../controls/Combo";
import { refuse } from "../controls/typed";
import { propsOf } from "./props";

const EVERYWHERE = ["page.title", "page.url", "page.description", "site.name", "site.description", "site.home"];

export function fieldsOf({ fields = [] }: { fields?: Record<string, unknown>[] }) {
  return fields.filter((field) => !field.private).map((field) => ({ name: String(field.name), type: String(field.type) }));
}

/** A stored value as it is typed. Only those who arrange pages write bindings; for others, braces are just text. */
export function spelling(editor: Editor, stored: unknown): { text: string; source: (typed: string) => string } {
  const [text, binds] = [textOf(stored) ?? "", editor.can("site.structure.edit")];
  return binds ? { text: isBound(stored) ? text : literal(text), source: (typed) => typed } : { text, source: literal };
}

/** `undefined` removes an attribute. */
export function setAttributes(editor: Editor, node: TreeNode, values: Record<string, string | undefined>, options?: { baseSeq?: number; typed?: string }) {
  const [given, unset] = [Object.entries(values), Object.keys(values).filter((name) => values[name] === undefined && attributeOf(node, name) !== undefined)];
  const operations = [
    ...given.flatMap(([name, value]) => (value === undefined ? [] : { op: "setAttribute" as const, nodeId: node.id, name, value })),
    ...unset.map((name) => ({ op: "unsetAttribute" as const, nodeId: node.id, name })),
  ];
  return operations.length > 0 ? editor.run("site_mutate_tree", { operations }, options) : undefined;
}

/** The expressions that make sense where a node is, the nearest first. */
function useBindings(node: TreeNode): string[] {
  const { nodes, root } = useDraft();
  const collections = useBindableCollections();
  const entry = (variable: string, collection?: (typeof collections)[number]) => {
    const paths = fieldsOf(collection ?? {}).flatMap(({ name, type }) => (type === "media" ? [`${name}.url`, `${name}.alt`] : name));
    return collection ? [...new Set(["title", "url", ...paths, 'publishedAt | date("%e %B %Y")'])].map((path) => `${variable}.${path}`) : [];
  };
  const looped = lineage(nodes, node).slice(1).flatMap((above) => {
    const [each, alias] = [attributeOf(above, "each"), attributeOf(above, "as")];
    if (each?.startsWith("site.menus.")) return ["label", "url"].map((part) => `${alias ?? "item"}.${part}`);
    return entry(alias ?? "entry", collections.find(({ slug }) => slug === each));
  });
  const target = JSON.stringify(root.properties.target ?? "");
  const shown = entry("entry", collections.find(({ id }) => target.includes("entries") && target.includes(id)));
  return [...new Set([...looped, ...shown, ...propsOf(root).map(([name]) => `props.${name}`), ...EVERYWHERE])];
}

export function BindMenu({ node, what, isOn, onBind }: { node: TreeNode; what: string; isOn: boolean; onBind: (source?: string) => void }) {
  if (!useEditor().can("site.structure.edit")) return null;
  return (
    <Menu trigger={<Button className="icon-button bind" data-on={isOn || undefined} variant="ghost" size="sm" icon={Zap} aria-label={`Bind ${what} to data`} title="Bind to data" />}>
      {isOn && <MenuItem icon={Unplug} onSelect={() => onBind()}>Disconnect</MenuItem>}
      <Bindings node={node} onBind={onBind} />
    </Menu>
  );
}

function Bindings({ node, onBind }: { node: TreeNode; onBind: (source: string) => void }) {
  return useBindings(node).map((expression) => <MenuItem key={expression} onSelect={() => onBind(`{{ ${expression} }}`)}><code>{expression.split(" |")[0]}</code></MenuItem>);
}

interface AttributeFieldProps extends Partial<ComboProps> {
  node: TreeNode;
  name: string;
  label: string;
  /** An empty value is kept, as for `alt`. */
  keepsEmpty?: boolean;
  binds?: boolean;
  /** What is stored for the typed text, or `undefined` for an address that would run a script. */
  read?: (typed: string) => string | undefined;
  after?: ReactNode;
}

export function AttributeField({ node, name, label, keepsEmpty, binds, read = (typed) => typed, after, ...rest }: AttributeFieldProps) {
  const editor = useEditor();
  const stored = node.properties[`@${name}`];
  const { text, source } = spelling(editor, stored);
  const set = (value?: string, options?: { baseSeq: number; typed: string }) => setAttributes(editor, node, { [name]: value || (keepsEmpty ? "" : undefined) }, options);
  return (
    <Field label={label}>
      <Combo
        value={text}
        data-bound={isBound(stored) || undefined}
        disabled={isBound(stored) && !editor.can("site.structure.edit")}
        after={after ?? (binds && <BindMenu node={node} what={label.toLowerCase()} isOn={isBound(stored)} onBind={set} />)}
        onSave={(typed, { baseSeq }) => {
          const value = typed.includes("{{") ? typed : read(typed);
          return value === undefined ? refuse("A link cannot run a script") : set(source(value), { baseSeq, typed });
        }}
        {...rest}
      />
    </Field>
  );
}
