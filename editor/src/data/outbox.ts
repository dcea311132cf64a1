// The outbox. A command is stored before it is sent and stays until the server has answered it, so it survives a
// reload, a closed tab, a lost connection and a restart. Commands go in order, and each one's key makes it count once.

import { createStore, useStore } from "../kit/store";
import { toastError } from "../kit/toast";
import { call, type ToolInput, type ToolName, type ToolOutput } from "./call";
import { ApiError } from "./http";
import { openQueue, randomId } from "./outbox-storage";
import { signInState } from "./session";
import { streamIsLive } from "./stream";

const LONGEST_PAUSE_MS = 4_000;
const ANSWER_MS = 60_000;
/** Failures in a row, which take about two minutes. */
const STUCK_AFTER = 30;
const REMEMBERED_SEQS = 500;

export interface SendOptions {
  /**
   * The seq of the data that the user edited. This tab's own later commands count as seen, so it need not move while
   * they type; move it when the view takes in newer data.
   */
  baseSeq: number;
  /** Replaces the last command if that has the same key and is still unsent. For whole values: "text of node X". */
  coalesce?: string;
  /**
   * The argument in which the command states what it was made from, in place of `baseSeq`. A command that replaces an
   * unsent one takes that over, and the user's "Keep mine" leaves it out.
   */
  ownBase?: string;
  /** What the user typed. If the command is refused, this is shown to them instead of being dropped. */
  typed?: string;
  /** The field of an entry that `typed` is for. A refusal holds only the start of a long value, so it is read again. */
  field?: { documentId: string; name: string };
  /** The caller shows a refusal itself, unless it is a conflict. */
  quiet?: boolean;
}

export interface OutboxEntry extends SendOptions {
  key: string;
  tab: string;
  tool: ToolName;
  input: object;
  /** This tab's commits after `baseSeq`, on which the command builds. */
  ownSeqs: number[];
  /** It may have reached the server, so its arguments are final. */
  attempted?: boolean;
}

interface OutboxState {
  entries: readonly OutboxEntry[];
  /** The first entry could not be delivered, and will be tried again. */
  stalled: boolean;
  /** The first entry was refused, and the user has to decide. */
  refusal?: ApiError;
}

export const outbox = createStore<OutboxState>({ entries: [], stalled: false });

/** Set by a view while it holds typing back, so that the status does not say "saved". */
export const isTypingHeldBack = createStore(false);

const TAB = randomId();
const waiting = new Map<string, PromiseWithResolvers<unknown>>();
const flushListeners = new Set<() => void>();
let ownSeqs: number[] = [];
let store: (entries: OutboxEntry[]) => boolean = () => false;
let isStored = true;
let isSending = false;
let failures = 0;
let failuresWhileLive = 0;
let retry: ReturnType<typeof setTimeout> | undefined;

function update(change: Partial<OutboxState>) {
  if (change.entries) isStored = store([...change.entries]);
  outbox.set({ ...outbox.get(), ...change });
}

/** Queues a write. The promise gives its result, or fails once it is refused for good; it may be ignored. */
export function send<Name extends ToolName>(tool: Name, input: ToolInput<Name>, options: SendOptions): Promise<ToolOutput<Name>> {
  const { entries } = outbox.get();
  const last = entries.at(-1);
  const replaced = options.coalesce && last?.coalesce === options.coalesce && last.tab === TAB && !last.attempted ? last : undefined;
  const key = replaced?.key ?? randomId();
  const entry = { ...options, key, tab: TAB, tool, input: { ...input, ...baseOf(replaced) }, ownSeqs: ownSeqs.filter((seq) => seq > options.baseSeq) };
  const answer = waiting.get(key) ?? Promise.withResolvers();
  answer.promise.catch(() => {});
  waiting.set(key, answer);
  update({ entries: [...entries.filter((other) => other !== replaced), entry] });
  void drain();
  return answer.promise as Promise<ToolOutput<Name>>;
}

function baseOf(entry?: OutboxEntry): object {
  return entry?.ownBase ? { [entry.ownBase]: (entry.input as Record<string, unknown>)[entry.ownBase] } : {};
}

async function drain() {
  if (isSending) return;
  isSending = true;
  clearTimeout(retry);
  for (let entry; !outbox.get().refusal && (entry = outbox.get().entries[0]); ) {
    if (!(await deliver(entry))) {
      update({ stalled: true });
      retry = setTimeout(drain, Math.min(LONGEST_PAUSE_MS, 250 * 2 ** failures++));
      break;
    }
    failures = failuresWhileLive = 0;
  }
  isSending = false;
}

/** Whether the server gave a final answer. */
async function deliver(entry: OutboxEntry): Promise<boolean> {
  if (!entry.attempted) update({ entries: outbox.get().entries.map((other) => (other === entry ? { ...entry, attempted: true } : other)) });
  const input = { ...entry.input, ...(entry.ownBase ? {} : { baseSeq: entry.baseSeq, ownSeqs: entry.ownSeqs }), idempotencyKey: entry.key };
  try {
    const result = await call(entry.tool, input as ToolInput<ToolName>, { signal: AbortSignal.timeout(ANSWER_MS) });
    if (entry.tab === TAB) ownSeqs = [...ownSeqs, result.seq].slice(-REMEMBERED_SEQS);
    const buildOn = (later: OutboxEntry) =>
      later.tab === entry.tab && result.seq > later.baseSeq ? { ...later, ownSeqs: [...later.ownSeqs, result.seq] } : later;
    update({ entries: without(entry).map(buildOn), stalled: false });
    settle(entry)?.resolve(result);
  } catch (error) {
    if (!(error instanceof ApiError) || (error.isTemporary && !isStuck())) return false;
    const isHandled = entry.quiet && waiting.has(entry.key);
    const isWorthAsking = error.code === "conflict" || entry.typed;
    if (error.isTemporary || error.details.conflicts || (isWorthAsking && !isHandled)) askUser(entry, error);
    else {
      update({ entries: without(entry), stalled: false });
      settle(entry)?.reject(error);
      if (!isHandled) toastError(error);
    }
  }
  return true;
}

/** The server is there, yet this command keeps failing. Without the user's word it would hold up all later ones. */
function isStuck(): boolean {
  failuresWhileLive = streamIsLive.get() && signInState.get() === "in" ? failuresWhileLive + 1 : 0;
  return failuresWhileLive >= STUCK_AFTER;
}

function without({ key }: OutboxEntry): OutboxEntry[] {
  return outbox.get().entries.filter((entry) => entry.key !== key);
}

function settle({ key }: OutboxEntry) {
  const answer = waiting.get(key);
  waiting.delete(key);
  return answer;
}

function askUser(entry: OutboxEntry, refusal: ApiError) {
  const rest = without(entry);
  const [next] = rest;
  if (entry.coalesce && next?.coalesce === entry.coalesce && next.tab === entry.tab) {
    // The next command holds a newer state of the same value, so the user is asked about that one.
    const [answer, newer] = [settle(entry), waiting.get(next.key)];
    if (newer) answer?.resolve(newer.promise);
    update({ entries: rest.with(0, { ...next, input: { ...next.input, ...baseOf(entry) } }), stalled: false });
  } else {
    update({ entries: [{ ...entry, attempted: true }, ...rest], refusal, stalled: false });
  }
}

/** Sends the refused command again, as if the user had read everything up to `seenSeq`. */
export function sendAgain(seenSeq = 0) {
  const [entry, ...rest] = outbox.get().entries;
  if (!entry) return;
  const baseSeq = Math.max(entry.baseSeq, seenSeq);
  const overwriting = entry.ownBase && seenSeq > 0 && { ownBase: undefined, input: { ...entry.input, [entry.ownBase]: undefined } };
  update({ entries: [{ ...entry, ...overwriting, baseSeq, ownSeqs: entry.ownSeqs.filter((seq) => seq > baseSeq) }, ...rest], refusal: undefined });
  void drain();
}

export function discardRefused() {
  const { entries: [entry, ...rest], refusal } = outbox.get();
  update({ entries: rest, refusal: undefined });
  if (entry) settle(entry)?.reject(refusal);
  void drain();
}

/** A view that holds typing back for a moment registers here, and must `send` it when called. */
export function onFlush(listener: () => void): () => void {
  flushListeners.add(listener);
  return () => void flushListeners.delete(listener);
}

function collectTyping() {
  for (const listener of flushListeners) listener();
}

/** Resolves once everything typed in this tab is saved, and fails if the server cannot be reached. */
export function flush(): Promise<void> {
  collectTyping();
  update({ stalled: false });
  void drain();
  return new Promise((resolve, reject) => {
    const stop = outbox.subscribe(check);
    function check() {
      const { entries, stalled } = outbox.get();
      if (entries.length > 0 && !stalled) return;
      stop();
      if (entries.length === 0) resolve();
      else reject(new ApiError(0, "unavailable", "Your latest changes are not saved yet. They will be as soon as Daybook can be reached."));
    }
    check();
  });
}

export function useSaveStatus(): "saved" | "saving" | "offline" {
  const { entries, stalled } = useStore(outbox);
  const isLive = useStore(streamIsLive);
  const isHeldBack = useStore(isTypingHeldBack);
  if (entries.length > 0) return stalled ? "offline" : "saving";
  if (!isLive) return "offline";
  return isHeldBack ? "saving" : "saved";
}

export function startOutbox(userId: string) {
  store = openQueue<OutboxEntry>(userId, TAB, (abandoned) => {
    const { entries, refusal } = outbox.get();
    const kept = refusal ? 1 : 0;
    update({ entries: entries.toSpliced(kept, 0, ...abandoned) });
    void drain();
    return isStored;
  });
  streamIsLive.subscribe(drain);
  signInState.subscribe(drain);
  addEventListener("online", drain);
  addEventListener("pagehide", collectTyping);
  document.addEventListener("visibilitychange", collectTyping);
  addEventListener("beforeunload", (event) => {
    collectTyping();
    if (!isStored) event.preventDefault();
  });
}
