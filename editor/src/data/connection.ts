// Following the server's stream from a position, without end: as server-sent events, or by polling where a proxy
// holds those back.

import type { Frame } from "./frames";
import { ApiError, request } from "./http";
import { loadSession } from "./session";

export type StreamMessage = { frame: Frame } | { event: string; data: unknown } | { live: boolean };

/** The server greets at once and beats every 15 seconds. */
const GREETING_MS = 4_000;
const SILENCE_MS = 40_000;
const LONGEST_PAUSE_MS = 3_000;
/** A slow moment can look like a proxy that buffers, so streaming is tried again after this long. */
const POLLING_MS = 120_000;

export async function follow(position: () => number, deliver: (message: StreamMessage) => void): Promise<never> {
  let failures = 0;
  const opened = () => {
    failures = 0;
    deliver({ live: true });
  };
  for (;;) {
    try {
      if ((await listen(position(), opened, deliver)) === "buffered") await poll(position(), opened, deliver);
    } catch (error) {
      // The server does not know this position: it was restored from a backup.
      if (error instanceof ApiError && error.status === 400) location.reload();
      if (error instanceof ApiError && error.status === 401) await loadSession().catch(() => {});
      deliver({ live: false });
    }
    await new Promise((resume) => setTimeout(resume, Math.min(LONGEST_PAUSE_MS, 150 * 2 ** failures++)));
  }
}

async function listen(after: number, opened: () => void, deliver: (message: StreamMessage) => void): Promise<"ended" | "buffered"> {
  const abort = new AbortController();
  let watchdog = setTimeout(() => abort.abort(), GREETING_MS);
  let greeted = false;
  try {
    const response = await fetch(`/api/v1/events?after=${after}`, { signal: abort.signal });
    if (!response.ok || !response.body) throw new ApiError(response.status, "unavailable", "The stream was refused.");
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let unread = ""; ; ) {
      const { value, done } = await reader.read();
      if (done) return "ended";
      clearTimeout(watchdog);
      watchdog = setTimeout(() => abort.abort(), SILENCE_MS);
      if (!greeted) opened();
      greeted = true;
      unread += value;
      if (!value.includes("\n")) continue;
      const blocks = unread.split("\n\n");
      unread = blocks.pop() ?? "";
      blocks.flatMap(parse).forEach(deliver);
    }
  } catch (error) {
    if (abort.signal.aborted && !greeted) return "buffered";
    throw error;
  } finally {
    clearTimeout(watchdog);
    abort.abort();
  }
}

function parse(block: string): StreamMessage[] {
  const lines = block.split("\n");
  const field = (name: string) => lines.find((line) => line.startsWith(`${name}:`))?.slice(name.length + 1).trim();
  const [event, data] = [field("event"), field("data")];
  if (!data) return [];
  return [event ? { event, data: JSON.parse(data) } : { frame: JSON.parse(data) as Frame }];
}

async function poll(after: number, opened: () => void, deliver: (message: StreamMessage) => void) {
  for (let wait = 0, until = Date.now() + POLLING_MS; Date.now() < until; wait = 20) {
    const signal = AbortSignal.timeout(SILENCE_MS);
    const { seq, frames, presence } = await request<{ seq: number; frames: Frame[]; presence?: unknown }>("GET", `/events?after=${after}&poll=${wait}`, { signal });
    opened();
    for (const frame of frames) deliver({ frame });
    if (presence) deliver({ event: "presence", data: presence });
    after = seq;
  }
}
