// The settings of a `<template>`: a loop, a condition, or a component with its props.

import { ArrowUpRight, X } from "lucide-react";

import { attributeOf, attributesOf, type TreeNode, useDraft, useEditor } from "../../canvas";
import { touchesKind, useQuery } from "../../data";
import { Button, Field, LinkButton, Loaded, Switch } from "../../kit";
import { useBindableCollections } from "../../pages/collections";
import { Combo } from "../controls/Combo";
import { Section } from "../controls/Section";
import { refuse } from "../controls/typed";
import { AttributeField, fieldsOf, setAttributes } from "./fields";
import { isSameProp, propsOf } from "./props";

const ON_COMPONENTS = { on: touchesKind("component") };
const ON_MENUS = { on: touchesKind("menu") };

export function Directive({ node }: { node: TreeNode }) {
  const has = (name: string) => attributeOf(node, name) !== undefined;
  if (has("component")) return <Instance node={node} slug={attributeOf(node, "component") ?? ""} />;
  if (has("each")) return <Loop node={node} />;
  if (has("outlet")) return <p className="inspector-note">What this is wrapped around shows here.</p>;
  return <Section title="Condition"><AttributeField node={node} name="if" label="Show if" className="mono" placeholder="entry.featuredMedia" /></Section>;
}

function Loop({ node }: { node: TreeNode }) {
  const editor = useEditor();
  const collections = useBindableCollections();
  const menus = useQuery("site_list_menus", {}, ON_MENUS).data?.menus ?? [];
  const collection = collections.find(({ slug }) => slug === attributeOf(node, "each"));
  const sources = () => [
    ...collections.filter(({ records }) => !records).map(({ slug, label }) => ({ value: slug, label: label ?? slug, detail: "Collection" })),
    ...menus.filter(({ locale }) => !locale).map(({ slug }) => ({ value: `site.menus.${slug}`, label: slug, detail: "Menu" })),
  ];
  const orders = () => [
    { value: "-publishedAt", label: "Newest first" },
    { value: "publishedAt", label: "Oldest first" },
    ...fieldsOf(collection ?? {}).filter(({ type }) => /^(text|number|money|date|dateTime)$/.test(type)).flatMap(({ name }) => [{ value: name, label: `${name}, rising` }, { value: `-${name}`, label: `${name}, falling` }]),
  ];
  return (
    <Section title="Loop">
      <AttributeField node={node} name="each" label="For each" suggestions={sources} keepsEmpty />
      {collection && <AttributeField node={node} name="where" label="Only where" className="mono" placeholder="tags contains 'news'" />}
      {collection && <AttributeField node={node} name="sort" label="Order" suggestions={orders} placeholder="Any" />}
      <AttributeField node={node} name="limit" label="At most" inputMode="numeric" placeholder="All" />
      <AttributeField node={node} name="offset" label="Skip" inputMode="numeric" placeholder="0" />
      {collection && <Switch label="Go on over more pages" checked={attributeOf(node, "paginate") !== undefined} onChange={({ target }) => void setAttributes(editor, node, { paginate: target.checked ? "" : undefined })} />}
    </Section>
  );
}

function Instance({ node, slug }: { node: TreeNode; slug: string }) {
  const component = useQuery("editor_read_tree", { documentId: slug }, ON_COMPONENTS);
  const given = attributesOf(node).map(([name]) => name).filter((name) => name !== "component");
  return (
    <Section title="Component">
      <Loaded query={component}>
        {({ id, nodes, rootNodeId }) => {
          const props = nodes.filter((part) => part.id === rootNodeId).flatMap(propsOf);
          const extra = given.filter((name) => !props.some(([prop]) => isSameProp(prop, name))).map((name) => [name, ""] as const);
          return (
            <>
              {[...props, ...extra].map(([prop, initial]) => (
                <AttributeField key={prop} node={node} name={given.find((name) => isSameProp(name, prop)) ?? prop.toLowerCase()} label={prop} placeholder={String(initial)} binds />
              ))}
              {props.length + extra.length === 0 && <p className="faint small">It is the same everywhere. Give it props to vary it from place to place.</p>}
              <LinkButton size="sm" icon={ArrowUpRight} href={`/pages/${id}`}>Edit the component</LinkButton>
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}

/** In a component itself: its props and their defaults. */
export function Props() {
  const editor = useEditor();
  const { id, root } = useDraft();
  const props = propsOf(root);
  const save = (next: typeof props, options?: { baseSeq: number; typed?: string }) =>
    editor.run("site_update_page", next.length > 0 ? { pageId: id, props: Object.fromEntries(next) } : { pageId: id, unset: ["props"] }, options);
  return (
    <Section title="Props">
      {props.map(([name, initial], index) => (
        <Field key={name} label={name}>
          <Combo
            value={String(initial)}
            placeholder="Its default"
            onSave={(typed, { baseSeq }) => save(props.with(index, [name, typed]), { baseSeq, typed })}
            after={<Button className="icon-button" variant="ghost" size="sm" icon={X} aria-label={`Remove the prop ${name}`} onClick={() => void save(props.toSpliced(index, 1))} />}
          />
        </Field>
      ))}
      <Combo aria-label="Add a prop" placeholder="Add a prop, such as title" value="" onSave={(name) => (props.some(([known]) => isSameProp(known, name)) ? refuse(`There is a prop “${name}” already`) : void save([...props, [name.trim(), ""]]))} />
      <p className="faint small">Bind a text, link or image to a prop, and each use of the component can set it.</p>
    </Section>
  );
}
