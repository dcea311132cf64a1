// A frame's width and colour scheme decide which rules hold in it.

import { useEffect, useReducer } from "react";

import type { Surface } from "../../canvas";

/** A number that changes whenever they do. */
export function useConditions(surface?: Surface): number {
  const [count, changed] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    const abort = new AbortController();
    surface?.window.addEventListener("resize", changed, { signal: abort.signal });
    surface?.window.matchMedia("(prefers-color-scheme: dark)").addEventListener("change", changed, { signal: abort.signal });
    return () => abort.abort();
  }, [surface]);
  return count;
}
