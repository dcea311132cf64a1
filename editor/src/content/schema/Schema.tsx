// /content/COLLECTION/fields: the schema builder.

import { ArrowDown, ArrowUp, Lock, Plus, Settings2, Trash2 } from "lucide-react";
import { Fragment, useState } from "react";
import { Link, Redirect, useLocation, useParams } from "wouter";

import { Screen } from "../../app";
import { command, undoOf, useCan, useQuery } from "../../data";
import { Button, Card, Chip, Empty, Field, FormDialog, Glyph, Input, Loaded, MenuItem, MenuSeparator, Notice, plural, RowMenu, toast, toastError } from "../../kit";
import { type Collection, type FieldDefinition, labelOf, nameOf, touchesContent, useCollections, useRights } from "../collections";
import "../content.css";
import { CollectionDialog } from "./CollectionDialog";
import { type FieldChange, FieldDialog } from "./FieldDialog";
import { TYPES } from "./types";

interface SchemaProps {
  collection: Collection;
  collections: Collection[];
}

export default function Schema() {
  const { collection: slug } = useParams<{ collection: string }>();
  return (
    <Loaded query={useCollections()}>
      {(collections) => {
        const collection = collections.find((known) => known.slug === slug);
        return collection ? <Builder collection={collection} collections={collections} /> : <Redirect replace to={`/content/${slug}`} />;
      }}
    </Loaded>
  );
}

function Builder({ collection, collections }: SchemaProps) {
  const { slug, routeBase } = collection;
  const [dialog, setDialog] = useState<"settings" | "delete">();
  const mayPublish = useCan()("content.publish.any", "pages.publish");
  if (!useRights(collection).manage) return <Empty icon={Lock} title="Your role cannot change this collection" />;

  const publish = () => command("content_set_collection", { slug, publish: true }).then(() => toast("The collection is live as it is here"), toastError);
  const reach = routeBase ? `Entries are served under ${routeBase}.` : collection.public ? "Public, without pages of its own." : "Private.";
  return (
    <Screen
      width="narrow"
      title={`${nameOf(collection)}: fields`}
      heading={<span className="row"><Link href={`/content/${slug}`} className="crumb truncate">{nameOf(collection)}</Link>Fields</span>}
      description={`${reach} Changing a field never rewrites an entry.`}
      actions={
        <>
          <Button icon={Settings2} onClick={() => setDialog("settings")}>Settings</Button>
          <RowMenu label="More actions"><MenuItem danger icon={Trash2} onSelect={() => setDialog("delete")}>Delete the collection</MenuItem></RowMenu>
        </>
      }
    >
      {collection.status === "changed" && (
        <Notice tone="warning">
          <div className="row wrap">
            <span className="grow">The live site still has this collection as it was. Templates that use a renamed or removed field need changing too.</span>
            {mayPublish && <Button size="sm" onClick={() => void publish()}>Publish the changes</Button>}
          </div>
        </Notice>
      )}
      <Card><FieldList collection={collection} collections={collections} fields={collection.fields} within={[]} /></Card>
      <p className="faint">Every entry also has a slug, a date of publication, a language and texts for search engines.</p>
      {dialog === "settings" && <CollectionDialog collection={collection} onClose={() => setDialog(undefined)} />}
      {dialog === "delete" && <DeleteCollection collection={collection} onClose={() => setDialog(undefined)} />}
    </Screen>
  );
}

/** `within` names the repeaters that these fields are in, from the outside. */
function FieldList({ fields, within, ...shared }: SchemaProps & { fields: FieldDefinition[]; within: string[] }) {
  const { slug, records } = shared.collection;
  const [editing, setEditing] = useState<{ field?: FieldDefinition }>();
  const [removing, setRemoving] = useState<FieldDefinition>();
  const [dragged, setDragged] = useState<{ name: string; over?: number }>();
  const change = (inner: FieldChange) => command("content_set_collection", { slug, fields: [within.reduceRight((nested, name) => ({ name, fields: [nested] }), inner)] });
  const move = (name: string, index: number) => void change({ name, index }).catch(toastError);
  async function remove(field: FieldDefinition) {
    const { seq } = await command("content_set_collection", { slug, removeFields: [[...within, field.name].join(".")] });
    toast(`Removed “${labelOf(field)}”`, { action: records ? undefined : undoOf(seq) });
  }

  return (
    <>
      <ul className="list field-list">
        {fields.map((field, index) => (
          <Fragment key={field.name}>
            <li
              draggable
              data-over={dragged?.over === index || undefined}
              onDragStart={() => setDragged({ name: field.name })}
              onDragEnd={() => setDragged(undefined)}
              onDragOver={(event) => {
                if (!dragged) return;
                event.preventDefault();
                if (dragged.over !== index) setDragged({ ...dragged, over: index });
              }}
              onDrop={() => dragged && move(dragged.name, index)}
            >
              <Glyph icon={TYPES[field.type].icon} />
              <button type="button" className="row-link truncate" onClick={() => setEditing({ field })}>{labelOf(field)}</button>
              <code className="grow faint truncate"><span className="wide-only">{field.name}</span></code>
              {field.required && <Chip tone="accent">Required</Chip>}
              {field.private && <Chip>Private</Chip>}
              <span className="faint field-type">{[TYPES[field.type].label, field.target ?? field.currency, field.many && "several"].filter(Boolean).join(" · ")}</span>
              <RowMenu label={`Actions for ${labelOf(field)}`}>
                <MenuItem icon={ArrowUp} disabled={index === 0} onSelect={() => move(field.name, index - 1)}>Move up</MenuItem>
                <MenuItem icon={ArrowDown} disabled={index === fields.length - 1} onSelect={() => move(field.name, index + 1)}>Move down</MenuItem>
                <MenuSeparator />
                <MenuItem danger icon={Trash2} onSelect={() => setRemoving(field)}>Remove</MenuItem>
              </RowMenu>
            </li>
            {field.type === "repeater" && <li className="nested-fields"><FieldList {...shared} fields={field.fields ?? []} within={[...within, field.name]} /></li>}
          </Fragment>
        ))}
        <li><Button className="add-field" variant="ghost" icon={Plus} onClick={() => setEditing({})}>{within.length > 0 ? `Add a field to ${within.at(-1)}` : "Add a field"}</Button></li>
      </ul>
      {editing && <FieldDialog field={editing.field} siblings={fields} collections={shared.collections} onSave={change} onClose={() => setEditing(undefined)} />}
      {removing && (
        <FormDialog danger title={`Remove “${labelOf(removing)}”?`} description="Its values no longer show in any entry. A new field of the same name starts empty." submitLabel="Remove" action={() => remove(removing)} onClose={() => setRemoving(undefined)} />
      )}
    </>
  );
}

function DeleteCollection({ collection, onClose }: { collection: Collection; onClose: () => void }) {
  const { slug } = collection;
  const [, navigate] = useLocation();
  const total = useQuery("content_list_documents", { collection: slug, fields: [], limit: 1 }, { on: touchesContent }).data?.total ?? 0;
  async function remove(confirmation: string) {
    if (total > 0 && confirmation.trim() !== slug) throw new Error(`Type “${slug}” to confirm.`);
    await command("content_delete_collection", { slug, deleteEntries: total > 0 });
    navigate("/content", { replace: true });
  }
  return (
    <FormDialog danger title={`Delete ${nameOf(collection)}?`} description={total > 0 ? `Its ${plural(total, "entry", "entries")} will go too, also from the live site.` : "It has no entries."} submitLabel="Delete" action={(values) => remove(values("slug"))} onClose={onClose}>
      {total > 0 && <Field label={`Type “${slug}” to confirm`}><Input name="slug" autoComplete="off" /></Field>}
    </FormDialog>
  );
}
