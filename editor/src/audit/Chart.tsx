// Events and refusals over time. A bar narrows the list to its stretch.

import { Toolbar } from "radix-ui";
import { useState } from "react";

import { call, type ToolInput, useRead } from "../data";
import { Loaded, Segmented } from "../kit";
import { POLLING } from "./calls";

const MINUTE = 60_000;
/** How far the server's clock may be behind this one. */
const CLOCK_SKEW = 5 * MINUTE;
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const DATE = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const STRETCH = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

const RANGES = [
  { value: "1h", label: "Hour", bars: 60, minutes: 1, axis: CLOCK },
  { value: "24h", label: "Day", bars: 48, minutes: 30, axis: CLOCK },
  { value: "7d", label: "Week", bars: 42, minutes: 240, axis: DATE },
  { value: "30d", label: "Month", bars: 30, minutes: 1_440, axis: DATE },
  { value: "1y", label: "Year", bars: 52, minutes: 10_080, axis: DATE },
] as const;

const SERIES = [["ok", "Went through"], ["failed", "Failed"], ["denied", "Denied"]] as const;
type Counts = Record<(typeof SERIES)[number][0], number>;
const totalOf = ({ ok, failed, denied }: Counts) => ok + failed + denied;

/** Bars start on the user's own hours and midnights, and the last one holds the present. */
function edgesOf({ bars, minutes }: (typeof RANGES)[number]): string[] {
  const now = new Date();
  const end = (Math.floor((now.getHours() * 60 + now.getMinutes()) / Math.min(minutes, 1_440)) + 1) * Math.min(minutes, 1_440);
  const edge = (back: number) => {
    if (minutes >= 1_440) return new Date(now.getFullYear(), now.getMonth(), now.getDate(), 0, end - back * minutes);
    // Counted from now, since a clock's hour can repeat.
    return new Date(new Date(now).setSeconds(0, 0) + (end - now.getHours() * 60 - now.getMinutes() - back * minutes) * MINUTE);
  };
  return Array.from({ length: bars + 1 }, (_, index) => edge(bars - index).toISOString());
}

/** The past does not change, so after its first call it asks only about the newest bars. */
function counter(range: (typeof RANGES)[number], subject: ChartProps["subject"]) {
  let settled = new Map<string, Counts & { from: string; to: string }>();
  return async () => {
    const [all, now] = [edgesOf(range), Date.now()];
    const known = all.slice(0, all.findIndex((from) => !settled.has(from))).flatMap((from) => settled.get(from) ?? []);
    const edges = all.slice(known.length);
    const { stretches } = await call("audit_count", { ...subject, edges });
    const bars = [...known, ...stretches.map((counts, index) => ({ ...counts, from: edges[index] ?? "", to: edges[index + 1] ?? "" }))];
    settled = new Map(bars.filter(({ to }) => Date.parse(to) < now - CLOCK_SKEW).map((bar) => [bar.from, bar]));
    return { axis: range.axis, bars };
  };
}

/** The smallest of 2, 4, 6, 8, 10, 20, … that holds `count`. */
function ceilingOf(count: number): number {
  const unit = 2 * 10 ** Math.max(0, Math.ceil(Math.log10(count || 1)) - 1);
  return Math.max(1, Math.ceil(count / unit)) * unit;
}

interface ChartProps {
  title: string;
  subject: Omit<ToolInput<"audit_count">, "edges">;
  range: string | null;
  /** The start of the stretch that the list is narrowed to. */
  since?: string;
  onRange: (range: string) => void;
  onStretch: (since?: string, until?: string) => void;
}

export function Chart({ title, subject, range: chosen, since, onRange, onStretch }: ChartProps) {
  const range = RANGES.find(({ value }) => value === chosen) ?? RANGES[1];
  const [pointed, point] = useState<string>();
  const key = `audit_count ${range.value} ${JSON.stringify(subject)}`;
  const counts = useRead(key, counter(range, subject), { ...POLLING, on: () => false, keepPrevious: true });
  const bars = counts.data?.bars ?? [];
  const bar = bars.find(({ from }) => from === pointed);
  const spanOf = ({ from, to }: { from: string; to: string }) => STRETCH.formatRange(new Date(from), new Date(to));
  const ceiling = ceilingOf(Math.max(0, ...bars.map(totalOf)));

  return (
    <section className="card chart" aria-label={title}>
      <div className="chart-header">
        <div className="grow">
          <h2>{title}</h2>
          <p className="faint small">{bar ? spanOf(bar) : `The last ${range.label.toLowerCase()}`}</p>
        </div>
        <dl className="chart-totals">
          {SERIES.map(([series, label]) => (
            <div key={series} data-series={series}>
              <dt>{label}</dt>
              <dd>{counts.data ? (bar ? [bar] : bars).reduce((sum, counts) => sum + counts[series], 0).toLocaleString() : "–"}</dd>
            </div>
          ))}
        </dl>
        <Segmented size="sm" label="Period of the chart" options={RANGES} value={range.value} onChange={onRange} />
      </div>
      <Loaded query={counts}>
        {({ axis }) => (
          <div className="chart-plot">
            <div className="chart-scale" aria-hidden>{[ceiling, ceiling / 2, 0].map((count) => <span key={count}>{count.toLocaleString("en", { notation: "compact" })}</span>)}</div>
            <Toolbar.Root className="chart-bars" aria-label="Stretches of time" onPointerLeave={() => point(undefined)} onBlur={() => point(undefined)}>
              {bars.map((bar) => (
                <Toolbar.Button
                  key={bar.from}
                  disabled={totalOf(bar) === 0}
                  aria-pressed={bar.from === since}
                  aria-label={`${spanOf(bar)}: ${bar.ok} went through, ${bar.failed} failed, ${bar.denied} denied`}
                  onPointerEnter={() => point(bar.from)}
                  onFocus={() => point(bar.from)}
                  onClick={() => (bar.from === since ? onStretch() : onStretch(bar.from, bar.to))}
                >
                  {SERIES.map(([series]) => bar[series] > 0 && <i key={series} data-series={series} style={{ height: `${(bar[series] / ceiling) * 100}%` }} />)}
                </Toolbar.Button>
              ))}
            </Toolbar.Root>
            <div className="chart-axis" aria-hidden>
              {bars.map(({ from }, index) => <span key={from}>{index % Math.ceil(bars.length / 6) === 0 && axis.format(new Date(from))}</span>)}
            </div>
          </div>
        )}
      </Loaded>
    </section>
  );
}
