// A collection's entries: search and filters, the table, and what can be done with a selection.

import { ArchiveRestore, SearchX, SquarePen } from "lucide-react";
import { useState } from "react";

import { Button, Empty, ErrorNotice, Failed, IconButton, Loading, Notice, plural, SearchInput, Segmented, Select } from "../../kit";
import { type Collection, labelOf, nameOf, useRights } from "../collections";
import { BulkActions, type Selection } from "./BulkActions";
import { DeletedEntries } from "./DeletedEntries";
import { EntryTable } from "./EntryTable";
import { ExportMenu } from "./ExportMenu";
import { Filters } from "./Filters";
import { BEST_HITS, STATUSES, useListView, usePage } from "./view";

const SCOPES = [{ value: "titles", label: "Titles" }, { value: "text", label: "All text" }] as const;

export function EntryList({ collection }: { collection: Collection }) {
  const { search, isInText, hidden, searchError, status, sort, conditions, listing, change, isNarrowed } = useListView(collection);
  const rights = useRights(collection);
  const { data: first, error, refresh } = usePage(collection, listing, 0);
  const [showsDeleted, setShowsDeleted] = useState(false);
  // A selection belongs to the list that it was made in.
  const view = JSON.stringify(listing);
  const [chosen, setChosen] = useState<{ view: string; selection: Selection }>();
  const selection = chosen?.view === view ? chosen.selection : undefined;
  const select = (next?: Selection) => setChosen(next && (next.isAll || next.ids.size > 0) ? { view, selection: next } : undefined);
  const clear = <Button onClick={() => change({ q: undefined, in: undefined, status: undefined, where: undefined, sort: undefined })}>Clear filters</Button>;

  let content;
  if (!first) content = error ? <><Failed error={error} retry={refresh} />{location.search && <div className="row centred">{clear}</div>}</> : <Loading rows={8} />;
  else if (first.total === 0 && isNarrowed) content = <Empty icon={SearchX} title="No entry matches" action={<>{search && !isInText && <Button onClick={() => change({ in: "text" })}>Search all text</Button>}{clear}</>} />;
  else if (first.total === 0) content = <Empty icon={SquarePen} title={`Nothing in ${nameOf(collection)} yet`}>{collection.records ? "Records appear here as they come in." : "What you and your agents write appears here."}</Empty>;
  else {
    const selecting = rights.edit || rights.publish ? { selection, select } : undefined;
    content = <EntryTable collection={collection} listing={listing} first={first} sort={sort} onSort={(key) => change({ sort: key })} selecting={selecting} />;
  }

  return (
    <div className="entry-list">
      <div className="list-tools">
        <SearchInput label={`Search ${nameOf(collection)}`} value={search} onChange={({ target }) => change({ q: target.value })} />
        {search && <Segmented label="Search in" options={SCOPES} value={isInText ? "text" : "titles"} onChange={(scope) => change({ in: scope === "text" ? scope : undefined })} />}
        {!collection.records && (
          <Select aria-label="Status" value={status ?? ""} onChange={({ target }) => change({ status: target.value })}>
            <option value="">Any status</option>
            {STATUSES.map((name) => <option key={name} value={name}>{labelOf({ name })}</option>)}
          </Select>
        )}
        <Filters collection={collection} conditions={conditions} onChange={(where) => change({ where })} />
        <span className="grow faint list-count" role="status">{first && plural(first.total, "entry", "entries")}</span>
        <ExportMenu listing={listing} disabled={!first?.total} />
        {rights.edit && !collection.records && <IconButton icon={ArchiveRestore} label="Recently deleted" onClick={() => setShowsDeleted(true)} />}
      </div>
      <ErrorNotice error={searchError} />
      {hidden > 0 && <Notice>Only the {BEST_HITS} best matches are shown. Add a word to narrow the search.</Notice>}
      {content}
      {selection && first && <BulkActions collection={collection} listing={listing} total={first.total} seq={first.seq} selection={selection} onDone={() => select()} />}
      {showsDeleted && <DeletedEntries collection={collection} onClose={() => setShowsDeleted(false)} />}
    </div>
  );
}
