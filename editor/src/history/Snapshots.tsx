// The points worth going back to, and what has changed since the chosen one.

import { Bookmark, CircleCheck, Flag, Globe, RotateCcw } from "lucide-react";
import type { ReactNode } from "react";

import { useQuery } from "../data";
import { Empty, exactTime, Glyph, Loaded, Segmented, Time } from "../kit";
import { useUrlState } from "../kit/url-state";
import { Compared, useComparison } from "./compare/Compared";
import { Pager } from "./filters";
import { TakeBackButton } from "./offers";
import { type Reversal, reversals } from "./TakeBack";

const LOOKS = { named: { icon: Bookmark, tone: "warning" }, publish: { icon: Globe, tone: "success" }, runStart: { icon: Flag, tone: "accent" } } as const;
const KINDS = [{ value: "all", label: "All" }, { value: "named", label: "Named" }, { value: "publish", label: "Published" }, { value: "runStart", label: "Runs" }] as const;

export function Snapshots({ tabs, onTakeBack }: { tabs: ReactNode; onTakeBack: (reversal: Reversal) => void }) {
  const [url, setUrl] = useUrlState();
  const kind = KINDS.find(({ value }) => value === url.get("kind"))?.value ?? "all";
  const cursor = url.get("cursor") ?? undefined;
  const listing = useQuery("list_snapshots", { kind: kind === "all" ? undefined : kind, cursor }, { keepPrevious: true });
  const keyOf = ({ seq, kind }: { seq: number; kind: string }) => `${seq}-${kind}`;
  const chosen = listing.data?.snapshots.find((snapshot) => keyOf(snapshot) === url.get("point")) ?? listing.data?.snapshots[0];
  const comparison = useComparison(chosen ? { from: String(chosen.seq), to: "draft" } : null);
  return (
    <div className="bench">
      <div className="bench-list">
        {tabs}
        <div className="bench-filters"><Segmented label="Kind" options={KINDS} value={kind} onChange={(kind) => setUrl({ kind, cursor: undefined })} /></div>
        <div className="bench-scroll">
          <Loaded query={listing}>
            {({ snapshots, next }) => (
              <>
                {snapshots.length === 0 && <Empty icon={Bookmark} title="None yet" />}
                <ul className="picks">
                  {snapshots.map((snapshot) => (
                    <li key={keyOf(snapshot)}>
                      <button type="button" className="pick" aria-current={snapshot === chosen || undefined} onClick={() => setUrl({ point: keyOf(snapshot) })}>
                        <Glyph {...LOOKS[snapshot.kind]} />
                        <span className="grow"><strong>{snapshot.name}</strong><small>{snapshot.actor.name} · <Time at={snapshot.at} /></small></span>
                      </button>
                    </li>
                  ))}
                </ul>
                <Pager cursor={cursor} next={next} onChange={(cursor) => setUrl({ cursor })} />
              </>
            )}
          </Loaded>
        </div>
      </div>
      <div className="bench-stage">
        {chosen ? (
          <>
            <header className="stage-header">
              <Glyph {...LOOKS[chosen.kind]} />
              <div className="grow">
                <h2>{chosen.name}</h2>
                <p>{chosen.actor.name} · {exactTime(chosen.at)} · #{chosen.seq}</p>
              </div>
              <TakeBackButton icon={RotateCcw} reversal={reversals.site(chosen.seq, `“${chosen.name}”`)} onChoose={onTakeBack}>Restore…</TakeBackButton>
            </header>
            <Compared comparison={comparison} labels={{ before: "Then", after: "Now" }} same={<Empty icon={CircleCheck} title="No draft has changed since" />} />
          </>
        ) : (
          <Empty icon={Bookmark} title="Points to go back to">Each publication and the start of each run is listed by itself. Name a snapshot to add your own.</Empty>
        )}
      </div>
    </div>
  );
}
