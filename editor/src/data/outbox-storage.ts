// Where unsent commands wait: in localStorage, whose writes are done before a tab can close. Each tab has a queue of
// its own and holds a lock on it for life, so a queue whose lock is free has lost its tab and is taken over.

export function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Starts taking over the user's abandoned queues, and gives the function that stores this tab's. */
export function openQueue<Entry>(userId: string, tab: string, adopt: (entries: Entry[]) => boolean): (entries: Entry[]) => boolean {
  const prefix = `daybook.outbox.${userId}.`;
  const own = prefix + tab;
  const watched = new Set([own]);

  function takeOver(key: string) {
    const stored = localStorage.getItem(key);
    if (stored && adopt(JSON.parse(stored) as Entry[])) localStorage.removeItem(key);
  }

  function watch(key: string | null) {
    if (!key?.startsWith(prefix) || watched.has(key)) return;
    watched.add(key);
    void navigator.locks.request(key, () => takeOver(key));
  }

  if (window.isSecureContext) {
    void navigator.locks.request(own, () => new Promise(() => {}));
    Object.keys(localStorage).forEach(watch);
    addEventListener("storage", (event) => watch(event.key));
  } else {
    // Plain HTTP has no locks. A living tab's commands may then be sent twice, which their keys make harmless.
    queueMicrotask(() => Object.keys(localStorage).filter((key) => key.startsWith(prefix)).forEach(takeOver));
  }

  return (entries) => {
    try {
      if (entries.length > 0) localStorage.setItem(own, JSON.stringify(entries));
      else localStorage.removeItem(own);
      return true;
    } catch {
      return false;
    }
  };
}
