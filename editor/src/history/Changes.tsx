// The timeline, and beside it the chosen change. With none chosen it follows the newest.

import { Bookmark, ChevronDown, Film, History, RotateCcw, SearchX, Undo2 } from "lucide-react";
import type { ReactNode } from "react";

import { titleOf } from "../app/documents";
import { touchesKind, useCan, useQuery } from "../data";
import { Avatar, Button, Empty, exactTime, Loaded, Menu, MenuItem, Segmented, withCode } from "../kit";
import { useUrlState } from "../kit/url-state";
import { Compared, useComparison } from "./compare/Compared";
import { ActorSelect, FilterChip, FilterSelect, PAGE_EVENTS, Pager } from "./filters";
import { TakeBackButton, TakeBackItem, useCanEdit } from "./offers";
import { Scrubber } from "./Scrubber";
import { type Reversal, reversals } from "./TakeBack";
import { type Change, lookOf, Timeline } from "./Timeline";
import { useTitleOf } from "./wording";

const FILTERS = ["document", "connector", "user", "run", "since"] as const;
const PERIODS = [["1h", "Last hour"], ["24h", "Last 24 hours"], ["7d", "Last 7 days"], ["30d", "Last 30 days"]] as const;
const SPANS = [{ value: "change", label: "This change" }, { value: "now", label: "Since then" }] as const;

export function Changes({ tabs, onTakeBack }: { tabs: ReactNode; onTakeBack: (reversal: Reversal) => void }) {
  const [url, setUrl] = useUrlState();
  const [documentId, connectorId, userId, runId, since] = FILTERS.map((name) => url.get(name) ?? undefined);
  const [cursor, chosen] = [url.get("cursor") ?? undefined, Number(url.get("seq")) || undefined];
  const filter = (changes: Record<string, string | undefined>) => setUrl({ seq: undefined, cursor: undefined, ...changes });
  const select = (seq: number) => setUrl({ seq: String(seq) });

  const history = useQuery("history_list", { documentId, connectorId, userId, runId, since, cursor, limit: PAGE_EVENTS }, { keepPrevious: true });
  const changes = history.data?.events ?? [];
  const listed = chosen ? changes.find(({ seq }) => seq === chosen) : changes[0];
  const linked = useQuery("history_list", chosen && history.data && !listed ? { until: String(chosen), limit: 1 } : null);
  const change = listed ?? linked.data?.events.find(({ seq }) => seq === chosen);

  const pages = useQuery("admin_list_pages", useCan()("site.read") ? {} : null, { on: touchesKind("page", "template", "component") });
  const title = useTitleOf(documentId);
  const documents = (pages.data?.documents ?? []).map((document) => [document.id, titleOf(document)] as const);
  if (documentId && title) documents.unshift([documentId, title]);
  const agent = changes.find(({ actor }) => connectorId && actor.id === connectorId)?.actor;
  const actors = changes.flatMap(({ actor }) => (actor.id ? [[`${actor.kind}:${actor.id}`, actor.name] as const] : []));
  const clear = <Button onClick={() => filter(Object.fromEntries(FILTERS.map((name) => [name, undefined])))}>Clear filters</Button>;
  const isFiltered = FILTERS.some((name) => url.has(name));

  return (
    <div className="bench">
      <div className="bench-list">
        {tabs}
        <div className="bench-filters">
          <FilterSelect label="Document" any="The whole site" options={documents} value={documentId} onChange={(document) => filter({ document })} />
          <ActorSelect any="Anyone" options={actors} connectorId={connectorId} userId={userId} onChange={filter} />
          <FilterSelect label="When" any="Any time" options={PERIODS} value={since} onChange={(since) => filter({ since })} />
          {connectorId && agent && <TakeBackButton icon={RotateCcw} reversal={reversals.agent(connectorId, agent.name)} onChoose={onTakeBack}>Undo everything it did…</TakeBackButton>}
          {runId && <FilterChip label="One run" onClear={() => filter({ run: undefined })} />}
        </div>
        <div className="bench-scroll">
          <Loaded query={history}>
            {({ events, next }) => (
              <>
                {events.length === 0 && (isFiltered ? <Empty icon={SearchX} title="No change matches" action={clear} /> : <Empty icon={History} title="Nothing yet" />)}
                <Timeline changes={events} seq={change?.seq} onSelect={select} onRun={(run) => filter({ run })} onTakeBack={onTakeBack} />
                <Pager cursor={cursor} next={next} onChange={(cursor) => filter({ cursor })} />
              </>
            )}
          </Loaded>
        </div>
      </div>
      <div className="bench-stage">
        {change ? (
          <>
            <OneChange change={change} documentId={documentId} onWatch={(document) => setUrl({ document, seq: String(change.seq), cursor: undefined })} onTakeBack={onTakeBack} />
            <Scrubber label="Change" steps={changes.toReversed().map((change) => ({ seq: change.seq, label: change.summary, tone: lookOf(change).tone }))} seq={change.seq} onChange={select} />
          </>
        ) : (
          <Empty icon={History} title={chosen && linked.data ? `There is no change #${chosen} that you can see` : "Every change is kept"}>Choose one to see the page before and after it, and to take it back.</Empty>
        )}
      </div>
    </div>
  );
}

interface OneChangeProps {
  change: Change;
  documentId?: string;
  onWatch: (documentId: string) => void;
  onTakeBack: (reversal: Reversal) => void;
}

function OneChange({ change, documentId, onWatch, onTakeBack }: OneChangeProps) {
  const { seq, summary, actor, at, revertible, documents } = change;
  const [url, setUrl] = useUrlState();
  const isToNow = url.get("to") === "now";
  const comparison = useComparison(isToNow ? { from: String(seq), to: "draft", documentId } : { event: seq, documentId }, { isPast: !isToNow });
  const shown = comparison.isBehind ? undefined : comparison.data?.shown;
  const canEdit = useCanEdit();
  const isLive = !revertible && documents.length > 0;
  return (
    <>
      <header className="stage-header">
        <Avatar name={actor.name} agent={actor.kind === "connector"} size={32} />
        <div className="grow">
          <h2 title={summary}>{withCode(summary)}</h2>
          <p>{actor.name} · {exactTime(at)} · #{seq}</p>
        </div>
        <div className="row wrap">
          <Segmented label="Compare" options={SPANS} value={isToNow ? "now" : "change"} onChange={(span) => setUrl({ to: span === "now" ? span : undefined })} />
          <TakeBackButton icon={Undo2} disabled={!revertible} reversal={reversals.change(seq)} onChoose={onTakeBack}>Revert…</TakeBackButton>
          {(canEdit || (documents.length > 0 && !documentId)) && (
            <Menu trigger={<Button className="icon-button" icon={ChevronDown} aria-label="More actions" />}>
              {shown && !documentId && <MenuItem icon={Film} onSelect={() => onWatch(shown.id)}>Watch only “{titleOf(shown)}”</MenuItem>}
              {shown && <TakeBackItem icon={History} reversal={reversals.document(seq, shown.id, titleOf(shown))} onChoose={onTakeBack}>Restore “{titleOf(shown)}” to this version…</TakeBackItem>}
              <TakeBackItem icon={RotateCcw} reversal={reversals.site(seq, "this point")} onChoose={onTakeBack}>Restore the whole site to this point…</TakeBackItem>
            </Menu>
          )}
        </div>
      </header>
      <Compared
        comparison={comparison}
        labels={isToNow ? { before: "Then", after: "Now" } : isLive ? { before: "Was live", after: "Went live" } : undefined}
        same={<Empty icon={documents.length ? History : Bookmark} title={isToNow ? "Nothing has changed since" : documents.length ? "No content changed" : "A snapshot names the site as it was at this point"} />}
      />
    </>
  );
}
