// Code that was typed and not yet applied. Half-typed code must not reach the page, so it waits here, across reloads.

import { useState } from "react";

import { useSession } from "../../data";

export interface Unapplied {
  text: string;
  /** What the text was before, and the seq at which that was read. */
  before: string;
  baseSeq: number;
}

function read(key: string): Unapplied | undefined {
  const stored = localStorage.getItem(key);
  return stored ? (JSON.parse(stored) as Unapplied) : undefined;
}

export function useUnapplied(subject: string) {
  const key = `daybook.code.${useSession().user.id}.${subject}`;
  const [unapplied, setUnapplied] = useState(() => read(key));
  function keep(next?: Unapplied) {
    setUnapplied(next);
    try {
      if (next) localStorage.setItem(key, JSON.stringify(next));
      else localStorage.removeItem(key);
    } catch {
      // The browser's storage is full. The text stays for as long as the view does.
    }
  }
  return [unapplied, keep] as const;
}
