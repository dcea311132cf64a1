// Events and refusals over time. A bar narrows the list to its stretch.

import { call, noFrame, type ToolInput, useRead } from "../data";
import { Segmented } from "../kit";
import { BarChart } from "../kit/BarChart";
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

const SERIES = [{ id: "ok", label: "Went through", tone: "main" }, { id: "failed", label: "Failed", tone: "warning" }, { id: "denied", label: "Denied", tone: "danger" }] as const;
type Counts = Record<(typeof SERIES)[number]["id"], number>;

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
  const key = `audit_count ${range.value} ${JSON.stringify(subject)}`;
  const counts = useRead(key, counter(range, subject), { ...POLLING, on: noFrame, keepPrevious: true });
  const bars = counts.data?.bars.map(({ from, to, ...bar }) => ({
    id: from,
    to,
    span: STRETCH.formatRange(new Date(from), new Date(to)),
    tick: counts.data?.axis.format(new Date(from)) ?? "",
    counts: bar,
  }));
  return (
    <BarChart
      title={title}
      period={`The last ${range.label.toLowerCase()}`}
      series={SERIES}
      query={{ ...counts, data: bars }}
      controls={<Segmented size="sm" label="Period of the chart" options={RANGES} value={range.value} onChange={onRange} />}
      chosen={since}
      onChoose={(bar) => onStretch(bar?.id, bar?.to)}
    />
  );
}
