// The other people and the agents in the open document.

import { useMemo } from "react";

import { useSession } from "../../data";
import { hueOf } from "../../kit";
import { type Present, present } from "../../presence";
import { useAfterPaint } from "./after-paint";
import { useEditor } from "./editor";

/** Each of them once, with the selection of the tab that they used last. */
export function useCompany(): Present[] {
  const [{ documentId }, { user }, everyone] = [useEditor(), useSession(), useAfterPaint(present)];
  return useMemo(() => {
    const here = everyone.filter((other) => other.documentId === documentId && other.actor.id !== user.id);
    return here.filter(({ actor }, index) => here.findIndex((other) => other.actor.id === actor.id) === index);
  }, [everyone, documentId, user.id]);
}

/** Dark enough for a white name on it. */
export function colorOf({ kind, name }: { kind: string; name: string }): string {
  return kind === "user" ? `oklch(0.5 0.14 ${hueOf(name)})` : "var(--agent-solid)";
}
