// Reads that stay current. Views of the same read share one request, and a view that comes back shows its last data
// while it asks again.

import { useEffect, useMemo, useState } from "react";

import { createStore, useStore } from "../kit/store";
import { call, type ToolInput, type ToolName, type ToolOutput } from "./call";
import { type FrameFilter, isErasure } from "./frames";
import { onFrame, streamIsLive } from "./stream";

/** A burst of frames causes at most one read in this time. */
const PAUSE_MS = 120;
const RETRY_MS = 2_000;
const REMEMBERED = 60;

export interface Query<Data> {
  data: Data | undefined;
  error: unknown;
  refresh: () => Promise<void>;
}

export interface QueryOptions {
  /** The frames that can change the result. By default, all. */
  on?: FrameFilter;
  /** Also asks again at this interval, for what no frame announces, such as a connector's reads. */
  everyMs?: number;
  /** Shows the data for the last arguments until that for the new ones is here, as a search box wants. */
  keepPrevious?: boolean;
}

class Read {
  readonly state = createStore<{ data?: unknown; error?: unknown }>({});
  views = 0;
  private running?: Promise<void>;
  private queued?: Promise<void>;
  private pause?: Promise<void>;
  private retry?: ReturnType<typeof setTimeout>;

  constructor(private readonly load: () => Promise<unknown>) {}

  /** Resolves once a request that began after this call has been answered. */
  refresh = (): Promise<void> => {
    if (this.running) {
      this.queued ??= Promise.all([this.running, this.pause]).then(() => {
        this.queued = undefined;
        return this.refresh();
      });
      return this.queued;
    }
    clearTimeout(this.retry);
    this.pause = new Promise((resume) => setTimeout(resume, PAUSE_MS));
    const answered = this.load().then(
      (data) => this.state.set({ data }),
      (error: { isTemporary?: boolean }) => {
        this.state.set({ data: error.isTemporary ? this.state.get().data : undefined, error });
        // No later frame may come to prompt another read, and the view would stay behind.
        if (error.isTemporary) this.retry = setTimeout(() => this.views > 0 && void this.refresh(), RETRY_MS);
      },
    );
    this.running = Promise.all([answered, this.pause]).then(() => (this.running = undefined));
    return answered;
  };

  watch() {
    if (this.views++ === 0) void this.refresh();
    return () => void this.views--;
  }
}

const reads = new Map<string, Read>();
const IDLE = new Read(async () => undefined);

function readFor(key: string, load: () => Promise<unknown>): Read {
  const read = reads.get(key) ?? new Read(load);
  reads.delete(key);
  for (const [oldest, { views }] of reads) if (reads.size > REMEMBERED && views === 0) reads.delete(oldest);
  reads.set(key, read);
  return read;
}

export async function refreshQueries() {
  await Promise.all([...reads.values()].filter((read) => read.views > 0).map((read) => read.refresh()));
}

streamIsLive.subscribe(() => streamIsLive.get() && void refreshQueries());

// An erasure can reach any read, whatever frames it follows. A view that comes back must not show what it last had.
onFrame((frame) => {
  if (!isErasure(frame)) return;
  for (const read of reads.values()) if (read.views === 0) read.state.set({});
  void refreshQueries();
});

/** Any read, named by a key that holds all that it depends on. A `null` key reads nothing. */
export function useRead<Data>(key: string | null, load: () => Promise<Data>, { on, everyMs, keepPrevious }: QueryOptions = {}): Query<Data> {
  const read = useMemo(() => (key === null ? IDLE : readFor(key, load)), [key]);
  const { data, error } = useStore(read.state);
  useEffect(() => read.watch(), [read]);
  useEffect(() => onFrame((frame) => (on?.(frame) ?? true) && void read.refresh()), [read, on]);
  useEffect(() => {
    if (!everyMs) return;
    const timer = setInterval(() => document.hidden || void read.refresh(), everyMs);
    return () => clearInterval(timer);
  }, [read, everyMs]);

  const [previous, setPrevious] = useState(data);
  if (keepPrevious && data !== undefined && data !== previous) setPrevious(data);
  return { data: (data ?? (keepPrevious && !error ? previous : undefined)) as Data | undefined, error, refresh: read.refresh };
}

/** A tool's result, read again whenever a frame may have changed it. A `null` input reads nothing. */
export function useQuery<Name extends ToolName>(name: Name, input: ToolInput<Name> | null, options?: QueryOptions): Query<ToolOutput<Name>> {
  return useRead(input && `${name} ${JSON.stringify(input)}`, () => call(name, input as ToolInput<Name>), options);
}

/** A write that the user waits for, as in a dialog. When it resolves, what is on screen shows its effect. */
export async function command<Name extends ToolName>(name: Name, input: ToolInput<Name>): Promise<ToolOutput<Name>> {
  const result = await call(name, input);
  await refreshQueries();
  return result;
}
