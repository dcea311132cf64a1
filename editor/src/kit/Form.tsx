// Submitting a form. A failure is shown beside what was typed, which stays.

import { type SyntheticEvent, useState } from "react";

/** Reads a named control of the submitted form. */
export type Values = (name: string) => string;

export function useSubmit(action: (values: Values, form: HTMLFormElement) => Promise<unknown>) {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();

  function onSubmit(event: SyntheticEvent<HTMLFormElement>) {
    event.preventDefault();
    // React passes events up through portals, and so to the form behind a dialog.
    event.stopPropagation();
    if (busy) return;
    const data = new FormData(event.currentTarget);
    setBusy(true);
    setError(undefined);
    action((name) => (data.get(name) as string | null) ?? "", event.currentTarget)
      .catch(setError)
      .finally(() => setBusy(false));
  }

  return { onSubmit, busy, error };
}
