// How much the live site is visited. A bar narrows the lists to its days.

import "./analytics.css";

import { Eye, type LucideIcon, Signpost } from "lucide-react";
import type { ReactNode } from "react";

import { Screen } from "../app";
import { noFrame, type ToolOutput, useQuery, useSession } from "../data";
import { Button, Card, Empty, Loaded, Notice, plural, Segmented } from "../kit";
import { BarChart } from "../kit/BarChart";
import { useUrlState } from "../kit/url-state";

type Summary = ToolOutput<"analytics_summary">;

const DAY_MS = 86_400_000;
const LISTED = 15;
const POLLING = { everyMs: 15_000, on: noFrame, keepPrevious: true };
// The server's days have no time zone left to apply.
const TICK = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
const SPAN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });

const RANGES = [{ value: "7", label: "Week" }, { value: "30", label: "Month" }, { value: "90", label: "Quarter" }, { value: "364", label: "Year" }] as const;
const SERIES = [{ id: "direct", label: "Direct or within the site", tone: "main" }, { id: "referred", label: "From other sites", tone: "second" }] as const;

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);

/** A bar for each day, or for each week of a long period. */
function barsOf({ from, daily, dailyReferred }: Summary) {
  const days = daily.length > 100 ? 7 : 1;
  return Array.from({ length: Math.ceil(daily.length / days) }, (_, index) => {
    const [first, last] = [0, days - 1].map((day) => Date.parse(from) + (index * days + day) * DAY_MS) as [number, number];
    const [all, referred] = [daily, dailyReferred].map((counts) => sum(counts.slice(index * days, (index + 1) * days))) as [number, number];
    return { id: new Date(last).toISOString().slice(0, 10), days, span: SPAN.formatRange(first, last), tick: TICK.format(first), counts: { direct: all - referred, referred } };
  });
}

function trendOf({ views, previousViews, daily }: Summary): string {
  const [period, change] = [`The last ${daily.length} days`, Math.round((views / previousViews - 1) * 100)];
  if (previousViews === 0) return period;
  return `${period}, ${change === 0 ? "level with" : `${Math.abs(change).toLocaleString()}% ${change > 0 ? "up" : "down"} on`} the ${daily.length} before`;
}

export default function Analytics() {
  const [view, change] = useUrlState();
  const { site } = useSession();
  const range = RANGES.find(({ value }) => value === view.get("days")) ?? RANGES[1];
  const whole = useQuery("analytics_summary", { days: Number(range.value), limit: LISTED }, POLLING);
  const bars = whole.data && barsOf(whole.data);
  const chosen = bars?.find(({ id }) => id === view.get("until"));
  const part = useQuery("analytics_summary", chosen ? { days: chosen.days, until: chosen.id, limit: LISTED } : null, POLLING);

  return (
    <Screen title="Analytics" description="Page views, counted without cookies and without anything about the visitor.">
      {whole.data?.counting === false && <Notice tone="warning">Views are not being counted, because the server runs with <code>--no-analytics</code>.</Notice>}
      <BarChart
        title={whole.data ? plural(whole.data.views, "view") : "Views"}
        period={whole.data ? trendOf(whole.data) : ""}
        series={SERIES}
        query={{ ...whole, data: bars }}
        controls={<Segmented size="sm" label="Period of the chart" options={RANGES} value={range.value} onChange={(days) => change({ days, until: undefined })} />}
        chosen={chosen?.id}
        onChoose={(bar) => change({ until: bar?.id })}
      />
      {chosen && <p className="row soft">Only {chosen.span}<Button size="sm" onClick={() => change({ until: undefined })}>Show the whole period</Button></p>}
      {whole.data && (
        <Loaded query={chosen ? part : whole}>
          {({ pages, referrers }) => (
            <div className="rankings">
              <Ranking title="Top pages" icon={Eye} none="No views yet" rows={pages.map(({ path, views }) => ({ name: path, views, href: site.url + path.split("/").map(encodeURIComponent).join("/") }))}>
                Visits to published pages show here. Previews and bots are left out.
              </Ranking>
              <Ranking title="Top referrers" icon={Signpost} none="No referrers yet" rows={referrers.map(({ host, views }) => ({ name: host, views }))}>
                Sites that link to yours show here once someone follows a link.
              </Ranking>
            </div>
          )}
        </Loaded>
      )}
    </Screen>
  );
}

interface RankingProps {
  title: string;
  icon: LucideIcon;
  none: string;
  /** Referrers get no link: anyone can make one up, to be clicked here. */
  rows: { name: string; views: number; href?: string }[];
  children: ReactNode;
}

function Ranking({ title, icon, none, rows, children }: RankingProps) {
  const most = rows[0]?.views;
  return (
    <Card title={title}>
      {most === undefined ? <Empty icon={icon} title={none}>{children}</Empty> : (
        <ol className="ranking" aria-label={title}>
          {rows.map(({ name, views, href }) => (
            <li key={name}>
              <span className="truncate" style={{ backgroundSize: `${(views / most) * 100}% 100%` }}>{href ? <a href={href} target="_blank" rel="noreferrer">{name}</a> : name}</span>
              <data value={views}>{views.toLocaleString()}</data>
            </li>
          ))}
        </ol>
      )}
    </Card>
  );
}
