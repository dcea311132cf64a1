// Following one conversation. The server holds all of it, so a reload or another tab shows the same turn.

import { useEffect, useState } from "react";

import { ApiError, call, isErasure, onFrame, type ToolOutput } from "../data";

type Transcript = ToolOutput<"conversation_get">;
export type Placed = Transcript["parts"][number];
export type Part<Kind = string> = Extract<Placed["part"], { kind: Kind }>;

const RUNNING_MS = 150;
/** Another tab may start a turn. */
const IDLE_MS = 4_000;

/** `wake` changes when this tab has started a turn. */
export function useConversation(id: string | undefined, wake: unknown) {
  const [shown, setShown] = useState<{ id: string; data?: Transcript; error?: unknown }>();
  const [erasure, setErasure] = useState(0);
  useEffect(() => onFrame((frame) => isErasure(frame) && setErasure(frame.seq)), []);
  useEffect(() => {
    if (!id) return;
    let data: Transcript | undefined;
    let timer: ReturnType<typeof setTimeout>;
    const abort = new AbortController();
    async function read(conversationId: string) {
      // Only the last part still changes. An end may be one that the server inferred from the part before it.
      const from = data?.parts.findLast(({ part }) => part.kind !== "end")?.position ?? 0;
      try {
        const news = await call("conversation_get", { conversationId, from }, { signal: abort.signal });
        if (from > 0 && news.parts[0]?.position !== from) data = undefined;
        else data = { ...news, parts: [...(data?.parts ?? []).filter(({ position }) => position < from), ...news.parts] };
        if (data && !abort.signal.aborted) setShown({ id: conversationId, data });
      } catch (error) {
        const isFinal = error instanceof ApiError && !error.isTemporary;
        if (!abort.signal.aborted) setShown({ id: conversationId, data: isFinal ? undefined : data, error });
        if (!isFinal && !abort.signal.aborted) timer = setTimeout(read, IDLE_MS / 2, conversationId);
        return;
      }
      if (!abort.signal.aborted) timer = setTimeout(read, !data || (data.running && !document.hidden) ? RUNNING_MS : IDLE_MS, conversationId);
    }
    void read(id);
    return () => {
      abort.abort();
      clearTimeout(timer);
    };
  }, [id, wake, erasure]);
  return shown?.id === id ? shown : undefined;
}

export function turnsOf(parts: Placed[]): [runId: string, parts: Placed[]][] {
  return [...Map.groupBy(parts, ({ runId }) => runId)];
}

export function tokensOf(parts: Placed[]) {
  const sum = (side: "input" | "output") => parts.reduce((sum, { part }) => sum + (part.kind === "usage" ? part[side] : 0), 0);
  return { input: sum("input"), output: sum("output") };
}
