// The site's pages, templates and components.

import { ArrowUpRight, Copy, EyeOff, Globe, House, LayoutGrid, List, Pencil, Plus, SearchX, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Screen, StatusChip, useCommands } from "../app";
import { type DocumentRow, KINDS, titleOf } from "../app/documents";
import { QuickPublish } from "../app/QuickPublish";
import { command, touchesKind, useCan, useQuery, useSession } from "../data";
import { Avatar, Button, Card, type Column, Empty, Glyph, Loaded, MenuItem, MenuSeparator, plural, RowMenu, SearchInput, Segmented, Table, Time, toast, toastError } from "../kit";
import { useUrlState } from "../kit/url-state";
import { DeletePage, type MarkupKind, NewPage, RenamePage, UnpublishPage } from "./dialogs";
import { addressOf, PageCard, PageLink } from "./PageCard";

/** How many are shown at a time. A site with more pages than fit as cards opens as a list. */
const STEP = { cards: 24, list: 100 };
const VIEWS = [{ value: "cards", label: "Cards", icon: LayoutGrid }, { value: "list", label: "List", icon: List }] as const;
const SECTIONS = [
  { value: "page", label: "Pages", purpose: "Add one here, or ask a connected agent to build it." },
  { value: "template", label: "Templates", purpose: "A template is the layout around pages, or the page of each entry in a collection." },
  { value: "component", label: "Components", purpose: "A component is a piece that many pages share, such as a card or a footer." },
] as const;

export default function PageList() {
  const { site } = useSession();
  const can = useCan();
  const [url, setUrl] = useUrlState();
  const { value: kind, label, purpose } = SECTIONS.find(({ value }) => value === url.get("kind")) ?? SECTIONS[0];
  const [search, setSearch] = useState("");
  const [steps, setSteps] = useState(1);
  const [dialog, setDialog] = useState<ReactNode>();
  const pages = useQuery("admin_list_pages", {}, { on: touchesKind("page", "template", "component") });

  const wanted = search.trim().toLowerCase();
  const ofKind = pages.data?.documents.filter((page) => page.kind === kind) ?? [];
  const rows = ofKind.filter(({ title, slug }) => `${title} /${slug}`.toLowerCase().includes(wanted)).sort((a, b) => Number(b.path === "/") - Number(a.path === "/"));
  const view = VIEWS.find(({ value }) => value === url.get("view"))?.value ?? (ofKind.length > STEP.cards ? "list" : "cards");
  const shown = rows.slice(0, steps * STEP[view]);

  const onClose = () => setDialog(undefined);
  const add = (kind: MarkupKind) => setDialog(<NewPage kind={kind} onClose={onClose} />);
  useCommands(SECTIONS.map(({ value }) => can("pages.edit") && { label: `New ${value}`, icon: Plus, run: () => add(value) }));
  const addButton = can("pages.edit") && <Button variant="primary" icon={Plus} onClick={() => add(kind)}>New {kind}</Button>;

  function menuOf(page: DocumentRow) {
    const { id, status, livePath } = page;
    const props = { page, baseSeq: pages.data?.seq, onClose };
    const isLive = ["published", "changed", "deleted"].includes(status);
    const [canEdit, canPublish] = [can("pages.edit") && status !== "deleted", can("pages.publish")];
    const duplicate = () => command("site_duplicate_page", { pageId: id }).then(() => toast(`Duplicated “${titleOf(page)}”`), toastError);
    if (!livePath && !canEdit && !canPublish) return null;
    return (
      <RowMenu label={`Actions for ${titleOf(page)}`}>
        {livePath && <MenuItem icon={ArrowUpRight} onSelect={() => window.open(site.url + livePath, "_blank", "noreferrer")}>View live</MenuItem>}
        {canEdit && <MenuItem icon={Pencil} onSelect={() => setDialog(<RenamePage {...props} />)}>Rename…</MenuItem>}
        {canEdit && <MenuItem icon={Copy} onSelect={() => void duplicate()}>Duplicate</MenuItem>}
        {canPublish && status !== "published" && (
          <MenuItem icon={Globe} onSelect={() => setDialog(<QuickPublish what={{ documentIds: [id] }} onClose={onClose} />)}>Publish…</MenuItem>
        )}
        {canPublish && status !== "draft" && <MenuItem icon={EyeOff} onSelect={() => setDialog(<UnpublishPage {...props} />)}>Unpublish…</MenuItem>}
        {canEdit && (canPublish || !isLive) && (
          <>
            <MenuSeparator />
            <MenuItem danger icon={Trash2} onSelect={() => setDialog(<DeletePage {...props} />)}>Delete…</MenuItem>
          </>
        )}
      </RowMenu>
    );
  }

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
          if (rows.length === 0 && wanted) return <Card><Empty icon={SearchX} title={`No ${kind} matches “${search}”`} /></Card>;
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
