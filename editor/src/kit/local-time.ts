// Moments as the user's own clock shows them.

export const TIME_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone.replaceAll("_", " ");

/** A moment as the value of a `datetime-local` input. */
export function localTimeOf(instant: string): string {
  const at = new Date(instant);
  return Number.isNaN(at.getTime()) ? "" : new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function instantOf(localTime: string): string | undefined {
  const at = new Date(localTime);
  return Number.isNaN(at.getTime()) ? undefined : at.toISOString().replace(".000", "");
}

/** Nine o'clock on a later day, as the value of a `datetime-local` input. */
export function morningIn(days: number): string {
  const day = new Date();
  day.setDate(day.getDate() + days);
  day.setHours(9, 0, 0, 0);
  return localTimeOf(day.toISOString());
}
