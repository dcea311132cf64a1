// Who is signed in, and what they may do.

import { createStore, useStore } from "../kit/store";
import { ApiError, csrfToken, isRefusal, request } from "./http";

export type Capability =
  | `site.${"read" | `${"structure" | "content" | "style" | "code"}.edit`}`
  | `pages.${"edit" | "publish"}`
  | `content.${"read" | "create" | "manage" | `${"edit" | "publish"}.${"own" | "any"}`}`
  | `${"records" | "commerce"}.${"read" | "manage"}`
  | `media.${"read" | "write" | "delete"}`
  | `settings.${"read" | "write"}`
  | `audit.${"read" | "erase"}`
  | `${"integrations" | "users" | "plugins" | "ai.providers"}.manage`
  | "analytics.read"
  | "ai.chat"
  | "ai.tools.write";

export interface Session {
  user: { id: string; name: string; email: string; role: string; totp: boolean };
  capabilities: Capability[];
  csrfToken: string;
  site: { name: string; url: string };
  seq: number;
}

/** It outlives the sign-in, so that an open screen keeps what was typed while the user signs in again. */
export const session = createStore<Session | undefined>(undefined);
export const signInState = createStore<"unknown" | "in" | "out" | "needsSetup">("unknown");

const otherTabs = new BroadcastChannel("daybook.session");
otherTabs.onmessage = ({ data }) => (data === "out" ? location.reload() : void loadSession().catch(() => {}));

export async function loadSession(): Promise<void> {
  try {
    const loaded = await request<Session>("GET", "/session");
    const known = session.get();
    // Nothing that this page holds may pass to another user.
    if (known && known.user.id !== loaded.user.id) {
      location.reload();
      return await new Promise(() => {});
    }
    csrfToken.set(loaded.csrfToken);
    if (JSON.stringify({ ...loaded, seq: 0 }) !== JSON.stringify({ ...known, seq: 0 })) session.set(loaded);
    signInState.set("in");
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 401)) throw error;
    signInState.set(isRefusal(error, "needsSetup") ? "needsSetup" : "out");
  }
}

/** The three ways to get a sign-in. */
export async function enter(path: "/session" | "/setup" | "/invitation", body: Record<string, string | undefined>) {
  await request("POST", path, { body });
  otherTabs.postMessage("in");
}

export async function signOut(everywhere = false) {
  await request("DELETE", everywhere ? "/session?everywhere=true" : "/session");
  otherTabs.postMessage("out");
  location.assign("/admin");
}

export function useSession(): Session {
  const current = useStore(session);
  if (!current) throw new Error("No one is signed in.");
  return current;
}

/** Gives a test for whether the user holds any one of the capabilities. */
export function useCan(): (...anyOf: Capability[]) => boolean {
  const { capabilities } = useSession();
  return (...anyOf) => anyOf.some((capability) => capabilities.includes(capability));
}

/** Set while a call waits for the user's password. */
export const passwordPrompt = createStore<{ answered: Promise<boolean>; answer: (confirmed: boolean) => void } | undefined>(undefined);

export function askForPassword(): Promise<boolean> {
  const open = passwordPrompt.get();
  if (open) return open.answered;
  const { promise, resolve } = Promise.withResolvers<boolean>();
  passwordPrompt.set({ answered: promise, answer: resolve });
  return promise.finally(() => passwordPrompt.set(undefined));
}
