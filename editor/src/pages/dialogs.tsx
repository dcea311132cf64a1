// Adding, renaming, translating, unpublishing and deleting a page, a template or a component.

import { useLocation } from "wouter";

import { type DocumentRow, titleOf } from "../app/documents";
import { command, undoOf, useQuery } from "../data";
import { Field, FormDialog, Input, toast } from "../kit";
import { TargetSelect } from "./TargetSelect";

export type MarkupKind = "page" | "template" | "component";

interface PageDialog {
  page: DocumentRow;
  /** The seq of the list in which the user chose the page. */
  baseSeq?: number;
  onClose: () => void;
}

export function NewPage({ kind, onClose }: { kind: MarkupKind; onClose: () => void }) {
  const [, navigate] = useLocation();
  return (
    <FormDialog
      title={`New ${kind}`}
      submitLabel={`Create ${kind}`}
      onClose={onClose}
      action={async (value) => {
        const { pageId } = await command("site_add_page", { kind, title: value("title"), slug: value("slug"), target: value("target") });
        navigate(`/pages/${pageId}`);
      }}
    >
      <Field label="Title"><Input name="title" required autoComplete="off" /></Field>
      <Field label="Slug" hint={`Leave it empty to make it from the title.${kind === "page" ? " The home page's is “index”." : ""}`}>
        <Input name="slug" autoComplete="off" spellCheck={false} />
      </Field>
      {kind === "template" && <Field label="Used for"><TargetSelect name="target" /></Field>}
    </FormDialog>
  );
}

export function RenamePage({ page, baseSeq, onClose }: PageDialog) {
  const ifChanged = (now: string, before: string) => (now === before ? undefined : now);
  return (
    <FormDialog
      title={`Rename ${page.kind}`}
      submitLabel="Rename"
      onClose={onClose}
      action={async (value) => {
        const [title, slug] = [ifChanged(value("title"), page.title), ifChanged(value("slug"), page.slug)];
        if (title ?? slug) await command("site_update_page", { pageId: page.id, title, slug, baseSeq });
      }}
    >
      <Field label="Title"><Input name="title" defaultValue={page.title} required autoComplete="off" /></Field>
      <Field label="Slug" hint={page.livePath && "Once this is published, the old address redirects to the new one."}>
        <Input name="slug" defaultValue={page.slug} required autoComplete="off" spellCheck={false} />
      </Field>
    </FormDialog>
  );
}

export function TranslatePage({ page, onClose }: PageDialog) {
  const [, navigate] = useLocation();
  const locales = useQuery("site_settings", {}).data?.locales ?? [];
  async function translate(value: (name: string) => string) {
    const settings = { locale: value("locale"), slug: value("slug"), translationOf: page.id, target: page.target };
    const calls = [
      { tool: "site_duplicate_page", arguments: { pageId: page.id, title: value("title") } },
      { tool: "site_update_page", arguments: { pageId: "$0.pageId", ...settings } },
    ];
    const { results } = await command("batch", { calls });
    navigate(`/pages/${String(results[0]?.pageId)}`);
  }
  return (
    <FormDialog title={`Translate “${titleOf(page)}”`} description="It starts as a copy, and is published by itself." submitLabel="Start translating" onClose={onClose} action={translate}>
      <Field label="Language" hint="A code such as de or pt-BR. It starts the address.">
        <Input name="locale" list="site-locales" required autoComplete="off" spellCheck={false} />
      </Field>
      <datalist id="site-locales">{locales.map((locale) => <option key={locale} value={locale} />)}</datalist>
      <Field label="Title"><Input name="title" defaultValue={page.title} required autoComplete="off" /></Field>
      <Field label="Slug"><Input name="slug" defaultValue={page.slug} required autoComplete="off" spellCheck={false} /></Field>
    </FormDialog>
  );
}

export function UnpublishPage({ page, onClose }: PageDialog) {
  return (
    <FormDialog
      title={`Unpublish “${titleOf(page)}”?`}
      description="It goes offline now, and any schedule is cancelled. Its draft stays."
      submitLabel="Unpublish"
      onClose={onClose}
      action={() => command("site_unpublish", { documentIds: [page.id] })}
    />
  );
}

export function DeletePage({ page, baseSeq, onClose }: PageDialog) {
  return (
    <FormDialog
      danger
      title={`Delete “${titleOf(page)}”?`}
      description={`${page.livePath ? "It goes offline now. " : ""}Its history is kept, so it can be brought back as a draft.`}
      submitLabel="Delete"
      onClose={onClose}
      action={async () => {
        const { seq } = await command("site_delete_page", { pageId: page.id, baseSeq });
        toast(`Deleted “${titleOf(page)}”`, { action: undoOf(seq) });
      }}
    />
  );
}
