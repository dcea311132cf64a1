// What differs between two sides: the documents, one of them drawn before and after, and its changes in words.

import "./compare.css";

import { Equal, Monitor, Smartphone } from "lucide-react";
import { type ReactNode, useState } from "react";

import { KINDS, titleOf } from "../../app/documents";
import { isErasure, type Query, type ToolInput, useQuery } from "../../data";
import { Chip, Empty, Loaded, plural, Segmented, Select, type Tone } from "../../kit";
import type { Comparison, Difference, Shown, Side } from "./marks";
import { type Device, PagePair } from "./PagePair";
import { Lines, Words } from "./words";

type Sides = Omit<ToolInput<"history_compare">, "show">;

const VERBS: Record<Difference["change"], [string, Tone]> = { added: ["Added", "success"], removed: ["Removed", "danger"], changed: ["Changed", "warning"], moved: ["Moved", "accent"] };
const DEVICES = [{ value: "desktop", label: "Desktop width", icon: Monitor }, { value: "phone", label: "Phone width", icon: Smartphone }] as const;
/** With more documents than this, a list takes the place of the buttons. */
const BUTTONS = 4;
const LISTED_CHANGES = 200;
/** What the server notes about a file for its own use. */
const BOOKKEEPING = new Set(["awaited", "variants"]);
const NONE: Difference[] = [];

export interface ComparisonQuery extends Query<Comparison> {
  show: (documentId: string) => void;
  /** The data is still that of the sides before these, so that dragging never blanks the page. */
  isBehind: boolean;
}

/** `isPast` says that both sides lie in the past, which only an erasure changes. */
export function useComparison(sides: Sides | null, { isPast = false } = {}): ComparisonQuery {
  const key = JSON.stringify(sides);
  const [chosen, choose] = useState<{ key: string; id: string }>();
  const show = chosen?.key === key ? chosen.id : sides?.documentId;
  const query = useQuery("history_compare", sides && { ...sides, show }, isPast ? { on: isErasure, everyMs: 30_000 } : {});
  const [last, setLast] = useState(query.data);
  if (query.data && query.data !== last) setLast(query.data);
  const isBehind = !query.data && !query.error;
  return { ...query, data: isBehind ? last : query.data, isBehind, show: (id) => choose({ key, id }) };
}

interface ComparedProps {
  comparison: ComparisonQuery;
  labels?: Record<Side, string>;
  /** Shown when nothing differs. */
  same?: ReactNode;
  /** When nothing differs, the page is still drawn, once, under this label. */
  still?: string;
}

export function Compared({ comparison, labels = { before: "Before", after: "After" }, same, still }: ComparedProps) {
  const [view, setView] = useState<Side | "both">("both");
  const [device, setDevice] = useState<Device>(innerWidth < 760 ? "phone" : "desktop");
  const [focus, setFocus] = useState<Difference>();
  const views = [{ value: "both", label: "Both" }, { value: "before", label: labels.before }, { value: "after", label: labels.after }] as const;

  function content({ documents, next, shown, pages }: Comparison) {
    const isSame = documents.length === 0;
    if (isSame && !(still && pages)) return same ?? <Empty icon={Equal} title="Nothing differs" />;
    const sides: Side[] = isSame ? ["after"] : view === "both" ? ["before", "after"] : [view];
    return (
      <>
        <div className="compared-bar">
          {isSame ? <strong className="grow truncate">{pages?.title}</strong> : <Documents documents={documents} hasMore={!!next} shown={shown?.id} onShow={comparison.show} />}
          {pages && !isSame && <Segmented size="sm" label="Sides to show" options={views} value={view} onChange={setView} />}
          {pages && <Segmented size="sm" label="Width" options={DEVICES} value={device} onChange={setDevice} />}
        </div>
        {pages && (
          <PagePair pages={pages} sides={sides} labels={isSame && still ? { ...labels, after: still } : labels} device={device} differences={shown?.id === pages.id ? shown.changes : NONE} focus={focus} />
        )}
        {shown && !isSame && <Changes shown={shown} onFocus={shown.id === pages?.id ? (difference) => setFocus({ ...difference }) : undefined} />}
      </>
    );
  }
  return <div className="compared" aria-busy={comparison.isBehind}><Loaded query={comparison}>{content}</Loaded></div>;
}

function Documents({ documents, hasMore, shown, onShow }: { documents: Comparison["documents"]; hasMore: boolean; shown?: string; onShow: (id: string) => void }) {
  if (documents.length > BUTTONS || hasMore) {
    return (
      <div className="row grow">
        <Select size="sm" aria-label="Document" value={shown} onChange={({ target }) => onShow(target.value)}>
          {documents.map((document) => <option key={document.id} value={document.id}>{titleOf(document)} · {KINDS[document.kind].label} {document.change}</option>)}
        </Select>
        <span className="faint small truncate">{hasMore ? `The first ${documents.length} of more documents` : plural(documents.length, "document")}</span>
      </div>
    );
  }
  return (
    <div className="row wrap grow" role="group" aria-label="Documents">
      {documents.map((document) => {
        const { icon: Icon } = KINDS[document.kind];
        const [verb, tone] = VERBS[document.change];
        return (
          <button key={document.id} type="button" className="compared-document" aria-pressed={document.id === shown} onClick={() => onShow(document.id)}>
            <Icon aria-hidden />
            <span className="truncate">{titleOf(document)}</span>
            {document.change !== "changed" && <Chip tone={tone}>{verb}</Chip>}
          </button>
        );
      })}
    </div>
  );
}

function Changes({ shown, onFocus }: { shown: Shown; onFocus?: (difference: Difference) => void }) {
  const { kind, moreChanges, cssBefore, cssAfter } = shown;
  const changes = shown.changes.filter(({ property }) => kind !== "media" || !BOOKKEEPING.has(property ?? ""));
  const unlisted = moreChanges + Math.max(0, changes.length - LISTED_CHANGES);
  return (
    <section className="compared-changes" aria-label="Changes" tabIndex={0} data-kind={kind}>
      {kind === "stylesheet" && cssBefore !== cssAfter ? (
        <Lines before={cssBefore ?? ""} after={cssAfter ?? ""} />
      ) : (
        <ul>
          {changes.slice(0, LISTED_CHANGES).map((difference, index) => {
            const { change, what, property, before, after } = difference;
            const [verb, tone] = VERBS[change === "changed" && (before === null || before === undefined) ? "added" : change];
            const isField = kind === "entry" || kind === "settings" || kind === "media";
            const name = property && isField ? property : property && property !== "text" ? `${what}: ${property}` : what;
            return (
              <li key={index}>
                <Chip tone={tone}>{verb}</Chip>
                {onFocus ? <button type="button" className="row-link what" onClick={() => onFocus(difference)}>{name}</button> : <strong className="what">{name}</strong>}
                <p className="words">{change === "moved" ? after : <Words before={before ?? ""} after={after ?? ""} />}</p>
              </li>
            );
          })}
          {unlisted > 0 && <li className="faint">…and {plural(unlisted, "more change")}</li>}
          {changes.length === 0 && <li className="faint">Only spacing or order differs.</li>}
        </ul>
      )}
    </section>
  );
}
