// A view's state in its address, so that a reload, Back or a shared link shows the same thing.

import { useSearchParams } from "wouter";

type Changes = Record<string, string | readonly string[] | undefined>;

/** An empty value removes its parameter. Changes replace the history entry: Back leaves the view. */
export function useUrlState(): [URLSearchParams, (changes: Changes) => void] {
  const [state, setState] = useSearchParams();
  function change(changes: Changes) {
    const next = new URLSearchParams(location.search);
    for (const [name, values] of Object.entries(changes)) {
      next.delete(name);
      for (const value of [values].flat()) if (value) next.append(name, value);
    }
    setState(next, { replace: true });
  }
  return [state, change];
}
