// The panels that list the site's pages, templates and components.

import { CornerDownRight, House, Plus, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";

import { StatusChip } from "../app";
import { type DocumentRow, KINDS, screenOf, titleOf } from "../app/documents";
import { Panel, useEditor } from "../canvas";
import { Button, Empty, IconButton, Loaded, SearchInput } from "../kit";
import { type MarkupKind, NewPage } from "../pages/dialogs";
import { findPages, SECTIONS, usePages } from "../pages/list";
import { PageMenu } from "../pages/PageMenu";
import { describeTarget } from "../pages/TargetSelect";
import "./panels.css";

const STEP = 100;

export const Pages = () => <Documents kind="page" />;
export const Templates = () => <Documents kind="template" />;
export const Components = () => <Documents kind="component" />;

/** Each translation follows its source. */
function inFamilies(rows: DocumentRow[]): DocumentRow[] {
  const ids = new Set(rows.map(({ id }) => id));
  const families = Map.groupBy(rows, ({ translationOf }) => (translationOf && ids.has(translationOf) ? translationOf : ""));
  return (families.get("") ?? []).flatMap((source) => [source, ...(families.get(source.id) ?? [])]);
}

function Documents({ kind }: { kind: MarkupKind }) {
  const editor = useEditor();
  const pages = usePages();
  const { label, purpose } = SECTIONS.find(({ value }) => value === kind) ?? SECTIONS[0];
  const [search, setSearch] = useState("");
  const [shown, setShown] = useState(STEP);
  const [dialog, setDialog] = useState<ReactNode>();
  const add = editor.can("pages.edit") && <IconButton size="sm" icon={Plus} label={`New ${kind}`} onClick={() => setDialog(<NewPage kind={kind} onClose={() => setDialog(undefined)} />)} />;

  function row(page: DocumentRow) {
    const href = screenOf(page);
    const Icon = page.translationOf ? CornerDownRight : page.path === "/" ? House : KINDS[kind].icon;
    const detail = kind === "template" ? describeTarget(page.target) : (page.path ?? page.slug);
    const name = <><strong className="truncate">{titleOf(page)}</strong><span className="faint truncate">{page.locale && kind !== "page" ? `${page.locale} · ` : ""}{detail}</span></>;
    return (
      <li key={page.id} data-translation={page.translationOf ?? undefined}>
        <Icon aria-hidden />
        {href ? <Link href={href} className="grow" aria-current={page.id === editor.documentId ? "page" : undefined}>{name}</Link> : <s className="grow">{name}</s>}
        {page.status !== "published" && <StatusChip status={page.status} />}
        <PageMenu page={page} baseSeq={pages.data?.seq} setDialog={setDialog} />
      </li>
    );
  }

  return (
    <Panel title={label} actions={add} top={<SearchInput size="sm" label={`Search ${label.toLowerCase()}`} value={search} onChange={({ target }) => setSearch(target.value)} />}>
      <Loaded query={pages}>
        {({ documents }) => {
          const rows = inFamilies(findPages(documents, kind, search));
          if (rows.length === 0 && search.trim()) return <Empty icon={SearchX} title={`No ${kind} matches “${search}”`} />;
          if (rows.length === 0) return <Empty icon={KINDS[kind].icon} title={`No ${label.toLowerCase()} yet`}>{purpose}</Empty>;
          return (
            <ul className="documents" aria-label={label}>
              {rows.slice(0, shown).map(row)}
              {rows.length > shown && <li><Button size="sm" className="grow" onClick={() => setShown(shown + STEP)}>Show more</Button></li>}
            </ul>
          );
        }}
      </Loaded>
      {dialog}
    </Panel>
  );
}
