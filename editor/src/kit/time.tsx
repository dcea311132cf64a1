// Times, in the user's own zone.

import { createStore, useStore } from "./store";

const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const EXACT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const UNITS = [["year", 31_536_000], ["month", 2_592_000], ["day", 86_400], ["hour", 3_600], ["minute", 60]] as const;

const ticks = createStore(0);
setInterval(() => ticks.set(ticks.get() + 1), 30_000);

export function exactTime(at: string): string {
  return EXACT.format(new Date(at));
}

export function relativeTime(at: string): string {
  const seconds = (Date.parse(at) - Date.now()) / 1000;
  const unit = UNITS.find(([, length]) => Math.abs(seconds) >= length);
  return unit ? RELATIVE.format(Math.round(seconds / unit[1]), unit[0]) : "just now";
}

/** "5 minutes ago", kept current, with the exact time on hover. */
export function Time({ at }: { at: string }) {
  useStore(ticks);
  return <time dateTime={at} title={exactTime(at)}>{relativeTime(at)}</time>;
}
