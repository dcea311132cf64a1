// Stacked bars over time, under their totals. Pointing at a bar, or reaching it by keyboard, shows its own counts.

import "./chart.css";

import { Toolbar } from "radix-ui";
import { type ReactNode, useState } from "react";

import { Loaded } from "./states";

export interface Series<Id extends string> {
  id: Id;
  label: string;
  tone: "main" | "second" | "warning" | "danger";
}

export interface Bar<Id extends string> {
  id: string;
  /** The time that it covers, in full. */
  span: string;
  /** The same in short, for the axis. */
  tick: string;
  counts: Record<Id, number>;
}

interface BarChartProps<Id extends string, Item extends Bar<Id>> {
  title: string;
  /** What all the bars cover. */
  period: string;
  /** From the bottom up. */
  series: readonly Series<Id>[];
  query: { data: Item[] | undefined; error: unknown; refresh: () => void };
  controls?: ReactNode;
  chosen?: string;
  /** Called with nothing when the chosen bar is pressed again. */
  onChoose: (bar?: Item) => void;
}

/** The smallest of 2, 4, 6, 8, 10, 20, … that holds `count`. */
function ceilingOf(count: number): number {
  const unit = 2 * 10 ** Math.max(0, Math.ceil(Math.log10(count || 1)) - 1);
  return Math.max(1, Math.ceil(count / unit)) * unit;
}

export function BarChart<Id extends string, Item extends Bar<Id>>({ title, period, series, query, controls, chosen, onChoose }: BarChartProps<Id, Item>) {
  const [pointed, point] = useState<string>();
  const bars = query.data ?? [];
  const shown = bars.find(({ id }) => id === pointed);
  const totalOf = ({ counts }: Item) => series.reduce((sum, { id }) => sum + counts[id], 0);
  const ceiling = ceilingOf(Math.max(0, ...bars.map(totalOf)));

  return (
    <section className="card chart" aria-label={title}>
      <div className="chart-header">
        <div className="grow">
          <h2>{title}</h2>
          <p className="faint small">{shown?.span ?? period}</p>
        </div>
        <dl className="chart-totals">
          {series.map(({ id, label, tone }) => (
            <div key={id} data-series={id} data-color={tone}>
              <dt>{label}</dt>
              <dd>{query.data ? (shown ? [shown] : bars).reduce((sum, { counts }) => sum + counts[id], 0).toLocaleString() : "–"}</dd>
            </div>
          ))}
        </dl>
        {controls}
      </div>
      <Loaded query={query}>
        {() => (
          <div className="chart-plot">
            <div className="chart-scale" aria-hidden>{[ceiling, ceiling / 2, 0].map((count) => <span key={count}>{count.toLocaleString("en", { notation: "compact" })}</span>)}</div>
            <Toolbar.Root className="chart-bars" aria-label="Stretches of time" onPointerLeave={() => point(undefined)} onBlur={() => point(undefined)}>
              {bars.map((bar) => (
                <Toolbar.Button
                  key={bar.id}
                  disabled={totalOf(bar) === 0}
                  aria-pressed={bar.id === chosen}
                  aria-label={`${bar.span}: ${series.map(({ id, label }) => `${bar.counts[id]} ${label.toLowerCase()}`).join(", ")}`}
                  onPointerEnter={() => point(bar.id)}
                  onFocus={() => point(bar.id)}
                  onClick={() => onChoose(bar.id === chosen ? undefined : bar)}
                >
                  {series.map(({ id, tone }) => bar.counts[id] > 0 && <i key={id} data-series={id} data-color={tone} style={{ height: `${(bar.counts[id] / ceiling) * 100}%` }} />)}
                </Toolbar.Button>
              ))}
            </Toolbar.Root>
            <div className="chart-axis" aria-hidden>
              {bars.map(({ id, tick }, index) => <span key={id}>{index % Math.ceil(bars.length / 6) === 0 && tick}</span>)}
            </div>
          </div>
        )}
      </Loaded>
    </section>
  );
}
