// Tells the server what this tab shows, follows who else is there, and answers what the user's agents ask of it.

import { navigate } from "wouter/use-browser-location";

import { call, flush, onEvent, streamIsLive, type ToolOutput } from "../data";
import { csrfToken } from "../data/http";
import { randomId } from "../data/outbox-storage";
import { signInState } from "../data/session";
import { createStore } from "../kit/store";

type Company = Omit<ToolOutput<"editor_announce">, "seq">;
type Question = Company["questions"][number]["question"];
export type Present = Company["present"][number];

export interface Showing {
  documentId?: string;
  nodeIds?: string[];
  breakpointId?: string;
}

const EDITOR_ID = randomId();
const HEARTBEAT_MS = 25_000;
const PAUSE_MS = 150;

/** Set by the canvas while it is open. */
export const showing = createStore<Showing>({});
/** Everyone but this tab. */
export const present = createStore<readonly Present[]>([]);
/** A node that an agent asked to have selected, until the canvas has done so. */
export const pointedAt = createStore<string | undefined>(undefined);

const answered = new Set<string>();
let usedAt = Date.now();
let timer: ReturnType<typeof setTimeout> | undefined;
let announcing = Promise.resolve();
let heard = 0;

async function answer(question: Question): Promise<object> {
  switch (question.ask) {
    case "selection":
      return showing.get();
    case "snapshot":
      return (await import("../snapshot/take")).takeSnapshot(question);
    case "open":
      void flush().catch(() => {});
      if (showing.get().documentId !== question.documentId) navigate(`/admin/pages/${question.documentId}`);
      pointedAt.set(question.nodeId ?? undefined);
      return {};
  }
}

function hear({ present: everyone, questions }: Company) {
  heard++;
  const others = everyone.filter(({ editorId }) => editorId !== EDITOR_ID);
  if (JSON.stringify(others) !== JSON.stringify(present.get())) present.set(others);
  for (const { id, editorId, question } of questions) {
    if (editorId !== EDITOR_ID || answered.has(id)) continue;
    answered.add(id);
    answer(question).then((result) => call("editor_answer", { questionId: id, answer: { ...result } })).catch(() => {});
  }
}

async function announce() {
  if (signInState.get() !== "in") return;
  const [{ documentId, nodeIds }, before] = [showing.get(), heard];
  const company = await call("editor_announce", { editorId: EDITOR_ID, documentId, nodeIds, idleMs: Math.min(Date.now() - usedAt, 2 ** 31) });
  // What the stream brought meanwhile may be newer.
  if (heard === before) hear(company);
}

function announceSoon() {
  timer ??= setTimeout(() => {
    timer = undefined;
    // Presence is a courtesy. If it fails, the next heartbeat makes up for it.
    announcing = announcing.then(announce).catch(() => {});
  }, PAUSE_MS);
}

export function startPresence() {
  const used = () => {
    usedAt = Date.now();
    announceSoon();
  };
  onEvent("presence", hear);
  showing.subscribe(() => (document.hasFocus() ? used() : announceSoon()));
  streamIsLive.subscribe(announceSoon);
  setInterval(announceSoon, HEARTBEAT_MS);
  for (const type of ["focus", "pageshow"]) addEventListener(type, used);
  addEventListener("pagehide", () => {
    const headers = { "content-type": "application/json", "x-daybook-csrf": csrfToken.get() };
    const body = JSON.stringify({ editorId: EDITOR_ID, closed: true });
    fetch("/api/v1/tools/editor_announce", { method: "POST", keepalive: true, headers, body }).catch(() => {});
  });
  announceSoon();
}
