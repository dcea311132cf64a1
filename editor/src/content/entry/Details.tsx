// Beside the text: the entry's address, its short fields, how search engines show it, and its translations.

import { ChevronRight, Plus } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import { Link, useLocation } from "wouter";

import { StatusChip } from "../../app";
import { call, flush, touchesKind, useCan, useQuery } from "../../data";
import { Button, Field, FormDialog, Input, Switch, Time } from "../../kit";
import { type FieldDefinition, type Listed, titleOf, touchesContent, useRights } from "../collections";
import { FieldInput, Fields } from "../fields/Fields";
import { useDraft, useValue } from "./draft";
import { layoutOf } from "./layout";

const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });
/** About what a search result has room for. */
const TITLE_LENGTH = 60;
const DESCRIPTION_LENGTH = 160;

export function Details() {
  const { collection, entry } = useDraft();
  const { beside } = layoutOf(collection);
  return (
    <div className="entry-details">
      <div className="stack">
        <BuiltIn field={{ name: "slug", type: "text" }} hint={entry.url && decodeURI(entry.url).replace(/^https?:\/\//, "")} />
        {beside.length > 0 && <Fields fields={beside} />}
        {!collection.records && <BuiltIn field={{ name: "publishedAt", type: "dateTime", label: "Publication date" }} hint={entry.publishedAt ? undefined : "Set when it is first published."} />}
      </div>
      {collection.routeBase && <Section title="Search engines"><Seo /></Section>}
      {!collection.records && <Section title="Translations"><Translations /></Section>}
      {entry.updatedAt && <p className="faint small">Edited <Time at={entry.updatedAt} /></p>}
    </div>
  );
}

/** A collection's own field of the same name takes its place. */
function BuiltIn({ field, ...rest }: { field: FieldDefinition; hint?: ReactNode; placeholder?: string }) {
  const isTaken = useDraft().collection.fields.some(({ name }) => name === field.name);
  return isTaken ? null : <FieldInput field={field} path={field.name} isTidied {...rest} />;
}

function Section({ title, children }: { title: string; children: ReactNode }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{title}<ChevronRight aria-hidden /></summary>
      {isOpen && <div className="stack">{children}</div>}
    </details>
  );
}

function Seo() {
  const { entry } = useDraft();
  const [title, description, excerpt, robots] = [useValue("seoTitle").text, useValue("seoDescription").text, useValue("excerpt").text, useValue("robots")];
  const count = (text: string, room: number) => `${Array.from(text).length} of about ${room} characters`;
  return (
    <>
      <figure className="search-result" aria-label="As a search result">
        <span className="truncate">{entry.url?.replace(/^https?:\/\//, "").replaceAll("/", " › ")}</span>
        <strong className="truncate">{title || titleOf(entry)}</strong>
        <p>{description || excerpt || "Without a description, search engines choose a passage."}</p>
      </figure>
      <BuiltIn field={{ name: "seoTitle", type: "text", label: "Title in results" }} placeholder={entry.title} hint={count(title, TITLE_LENGTH)} />
      <BuiltIn field={{ name: "seoDescription", type: "longText", label: "Description" }} hint={count(description, DESCRIPTION_LENGTH)} />
      <BuiltIn field={{ name: "canonical", type: "url", label: "Canonical address" }} hint="Only if it first appeared elsewhere." />
      <Switch label="Hide from search engines" disabled={robots.readOnly} checked={robots.text.includes("noindex")} onChange={({ target }) => robots.set(target.checked ? "noindex" : null)} />
    </>
  );
}

function languageOf(locale: string): string {
  try {
    return LANGUAGES.of(locale) ?? locale;
  } catch {
    return locale;
  }
}

function Translations() {
  const { entry, collection } = useDraft();
  const [, navigate] = useLocation();
  const [isAdding, setAdding] = useState(false);
  const listId = useId();
  const source = entry.translationOf ?? entry.id;
  const useFamily = (where: Record<string, string>) => useQuery("content_list_documents", { collection: collection.slug, where, fields: [], sort: "locale", limit: 200 }, { on: touchesContent }).data?.documents ?? [];
  const family: Listed[] = [...useFamily({ id: source }), ...useFamily({ translationOf: source })];
  const settings = useQuery("site_settings", useCan()("settings.read") ? {} : null, { on: touchesKind("settings") }).data;
  const missing = settings?.locales.filter((locale) => !family.some((one) => one.locale === locale)) ?? [];

  async function add(locale: string) {
    await flush();
    navigate(`/content/${collection.slug}/${(await call("content_duplicate_document", { documentId: entry.id, locale })).documentId}`);
  }
  return (
    <>
      <ul className="translations">
        {family.map(({ id, locale, status }) => (
          <li key={id} className="row">
            <Link className="row-link grow truncate" href={`/content/${collection.slug}/${id}`} aria-current={id === entry.id ? "page" : undefined}>{locale ? languageOf(locale) : "Original"}</Link>
            <StatusChip status={status} />
          </li>
        ))}
      </ul>
      {useRights(collection).create && <Button icon={Plus} onClick={() => setAdding(true)}>Add a translation</Button>}
      {isAdding && (
        <FormDialog title="Add a translation" description="It starts as a copy, and is published on its own." submitLabel="Add" action={(values) => add(values("locale"))} onClose={() => setAdding(false)}>
          <Field label="Language" hint="A code such as fr or pt-BR."><Input name="locale" required list={listId} defaultValue={missing[0]} autoComplete="off" /></Field>
          <datalist id={listId}>{missing.map((locale) => <option key={locale} value={locale}>{languageOf(locale)}</option>)}</datalist>
        </FormDialog>
      )}
    </>
  );
}
