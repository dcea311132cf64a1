// The site's pages, templates and components.

import { House, LayoutGrid, List, Plus, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Screen, StatusChip, useCommands } from "../app";
import { type DocumentRow, KINDS } from "../app/documents";
import { useCan } from "../data";
import { Avatar, Button, Card, type Column, Empty, Glyph, Loaded, plural, SearchInput, Segmented, Table, Time } from "../kit";
import { useUrlState } from "../kit/url-state";
import { type MarkupKind, NewPage } from "./dialogs";
import { findPages, SECTIONS, usePages } from "./list";
import { addressOf, PageCard, PageLink } from "./PageCard";
import { PageMenu } from "./PageMenu";

/** How many are shown at a time. A site with more pages than fit as cards opens as a list. */
const STEP = { cards: 24, list: 100 };
const VIEWS = [{ value: "cards", label: "Cards", icon: LayoutGrid }, { value: "list", label: "List", icon: List }] as const;

export default function PageList() {
  const can = useCan();
  const [url, setUrl] = useUrlState();
  const { value: kind, label, purpose } = SECTIONS.find(({ value }) => value === url.get("kind")) ?? SECTIONS[0];
  const [search, setSearch] = useState("");
  const [steps, setSteps] = useState(1);
  const [dialog, setDialog] = useState<ReactNode>();
  const pages = usePages();

  const ofKind = pages.data?.documents.filter((page) => page.kind === kind) ?? [];
  const rows = findPages(ofKind, kind, search);
  const view = VIEWS.find(({ value }) => value === url.get("view"))?.value ?? (ofKind.length > STEP.cards ? "list" : "cards");
  const shown = rows.slice(0, steps * STEP[view]);

  const onClose = () => setDialog(undefined);
  const add = (kind: MarkupKind) => setDialog(<NewPage kind={kind} onClose={onClose} />);
  useCommands(SECTIONS.map(({ value }) => can("pages.edit") && { label: `New ${value}`, icon: Plus, run: () => add(value) }));
  const addButton = can("pages.edit") && <Button variant="primary" icon={Plus} onClick={() => add(kind)}>New {kind}</Button>;

  const menuOf = (page: DocumentRow) => <PageMenu page={page} baseSeq={pages.data?.seq} setDialog={setDialog} />;
  const columns: Column<DocumentRow>[] = [
    { header: "Title", cell: (page) => <Title page={page} /> },
    { header: "Status", width: 110, cell: ({ status }) => <StatusChip status={status} /> },
    {
      header: "Last edited",
      width: "27%",
      wideOnly: true,
      cell: ({ changedBy, changedByAgent, changedAt }) => (
        <span className="row soft">
          <Avatar name={changedBy} agent={changedByAgent} size={20} />
          <span className="truncate">{changedBy}</span>
          <span className="faint"><Time at={changedAt} /></span>
        </span>
      ),
    },
    { header: "Actions", quiet: true, width: 48, cell: menuOf },
  ];

  return (
    <Screen title="Pages" description="Edits stay drafts until someone publishes them." actions={addButton}>
      <div className="toolbar">
        <Segmented label="Kind" options={SECTIONS} value={kind} onChange={(kind) => setUrl({ kind: kind === "page" ? "" : kind })} />
        <div className="row">
          <SearchInput label={`Search ${label.toLowerCase()}`} value={search} onChange={(event) => setSearch(event.target.value)} />
          <Segmented label="View" options={VIEWS} value={view} onChange={(view) => setUrl({ view })} />
        </div>
      </div>
      <Loaded query={pages}>
        {() => {
          if (rows.length === 0 && search.trim()) return <Card><Empty icon={SearchX} title={`No ${kind} matches “${search}”`} /></Card>;
          if (rows.length === 0) return <Card><Empty icon={KINDS[kind].icon} title={`No ${label.toLowerCase()} yet`}>{purpose}</Empty></Card>;
          if (view === "list") return <Card><Table label={label} columns={columns} rows={shown} rowKey={({ id }) => id} /></Card>;
          return <ul className="page-cards" aria-label={label}>{shown.map((page) => <PageCard key={page.id} page={page} menu={menuOf(page)} />)}</ul>;
        }}
      </Loaded>
      {rows.length > shown.length && (
        <div className="row">
          <span className="grow faint">{shown.length} of {plural(rows.length, kind)}</span>
          <Button onClick={() => setSteps(steps + 1)}>Show more</Button>
        </div>
      )}
      {dialog}
    </Screen>
  );
}

function Title({ page }: { page: DocumentRow }) {
  return (
    <div className="identity">
      <Glyph icon={page.path === "/" ? House : KINDS[page.kind].icon} />
      <div>
        <PageLink page={page} />
        <p>{addressOf(page)}</p>
      </div>
    </div>
  );
}
