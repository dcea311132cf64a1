// A new collection, or one's name and who gets its entries.

import { useState } from "react";
import { useLocation } from "wouter";

import { command, useCan } from "../../data";
import { Checkbox, Field, FormDialog, Input, type Option, RadioCards } from "../../kit";
import { type Collection, nameOf } from "../collections";
import { slugFrom } from "./types";

type Reach = "pages" | "api" | "private";

const REACHES: Option<Reach>[] = [
  { value: "pages", label: "Pages", hint: "Each published entry has an address on the site." },
  { value: "api", label: "Public", hint: "For lists on pages and the API, with no address." },
  { value: "private", label: "Private", hint: "Only for those who sign in." },
];

export function CollectionDialog({ collection, taken = [], onClose }: { collection?: Collection; taken?: string[]; onClose: () => void }) {
  const [, navigate] = useLocation();
  const can = useCan();
  const [label, setLabel] = useState(collection ? nameOf(collection) : "");
  const [typedSlug, setSlug] = useState(collection?.slug);
  const [typedRoute, setRoute] = useState(collection?.routeBase);
  const [reach, setReach] = useState<Reach>(!collection || collection.routeBase ? "pages" : collection.public ? "api" : "private");
  const [records, setRecords] = useState(false);
  const slug = typedSlug ?? slugFrom(label);
  const routeBase = typedRoute ?? `/${slug}`;

  async function save() {
    if (taken.includes(slug.trim())) throw new Error(`There is a collection “${slug}” already. Choose another identifier.`);
    const settings = { slug, label, public: reach !== "private", routeBase: reach === "pages" ? routeBase : undefined };
    const first = collection ? {} : { records, fields: [{ name: "title", type: "text" as const, required: !records }] };
    // Only `public: false` takes a route away.
    const steps = [...(reach === "api" && collection?.routeBase ? [{ slug, public: false }] : []), { ...settings, ...first }];
    await command("batch", { calls: steps.map((step) => ({ tool: "content_set_collection", arguments: step })) });
    if (!collection) navigate(`/content/${slug.trim()}/fields`);
  }
  return (
    <FormDialog size="md" title={collection ? "Collection settings" : "New collection"} submitLabel={collection ? "Save" : "Create"} action={save} onClose={onClose}>
      <div className="columns">
        <Field label="Name"><Input required placeholder="Recipes" value={label} onChange={({ target }) => setLabel(target.value)} /></Field>
        <Field label="Identifier" hint="For templates, agents and the API."><Input className="mono" required readOnly={Boolean(collection)} value={slug} onChange={({ target }) => setSlug(target.value)} /></Field>
      </div>
      <div className="reaches"><RadioCards label="Who gets its entries" options={REACHES} value={reach} onChange={setReach} /></div>
      {reach === "pages" && <Field label="Address" hint={`Entries are served at ${routeBase.replace(/\/$/, "")}/their-slug.`}><Input className="mono" required value={routeBase} onChange={({ target }) => setRoute(target.value)} /></Field>}
      {!collection && can("records.manage") && (
        <Checkbox
          label="It holds records"
          hint="Such as form messages or orders. Going back in history leaves them alone."
          checked={records}
          onChange={({ target }) => {
            setRecords(target.checked);
            if (target.checked) setReach("private");
          }}
        />
      )}
    </FormDialog>
  );
}
