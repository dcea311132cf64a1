// What the user has changed in an entry, from the keystroke until a read of the entry shows it.
//
// An edit hides the server's value of its field, and keeps the seq that it started from, so the server can merge it
// with what others did meanwhile. Once it is saved and read back, the field shows the server's value again.

import { ApiError, call, onFlush, send, session } from "../../data";
import type { SendOptions } from "../../data/outbox";
import { messageOf, toast } from "../../kit";
import { createStore } from "../../kit/store";

const PAUSE_MS = 350;
const LONGEST_WAIT_MS = 1_500;

export interface Edit {
  /** What the input shows. */
  value: unknown;
  /** What is sent for it. */
  fields: Record<string, unknown>;
  baseSeq: number;
  /** The server would tidy the value under the user's fingers, so it stays until they leave the input. */
  isPinned?: boolean;
  savedAt?: number;
  /** Why it is not saved. */
  error?: string;
}

export const isShown = ({ savedAt, isPinned }: Edit, seq: number) => savedAt === undefined || savedAt > seq || Boolean(isPinned);

export class Edits {
  readonly byPath;
  /** The commits that these edits became. */
  readonly seqs: number[] = [];
  isOnScreen = false;
  /** The seq at which this tab created the entry, for as long as nothing has been done with it. */
  blankSince?: number;
  private readonly held = new Set<string>();
  private readonly storageKey;
  private heldSince = 0;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly documentId: string) {
    this.storageKey = `daybook.refused.${session.get()?.user.id}.${documentId}`;
    this.byPath = createStore<ReadonlyMap<string, Edit>>(new Map(JSON.parse(localStorage.getItem(this.storageKey) ?? "[]") as [string, Edit][]));
    onFlush(() => {
      // Publishing, translating and copying all flush first.
      this.blankSince = undefined;
      this.save();
    });
  }

  /** `edit.baseSeq` is that of the read on screen. An edit with an `error` is kept but not sent. */
  change(path: string, edit: Edit) {
    this.blankSince = undefined;
    const earlier = this.byPath.get().get(path);
    this.put(path, { ...edit, baseSeq: earlier && isShown(earlier, edit.baseSeq) ? earlier.baseSeq : edit.baseSeq });
    if (this.held.size === 0) this.heldSince = Date.now();
    this.held.add(path);
    clearTimeout(this.timer);
    this.timer = setTimeout(this.save, Math.min(PAUSE_MS, this.heldSince + LONGEST_WAIT_MS - Date.now()));
  }

  leave(path: string) {
    const edit = this.byPath.get().get(path);
    if (edit?.isPinned) this.put(path, { ...edit, isPinned: false });
    this.save();
  }

  /** Lets the server's value show in place of every edit that is saved, even in the input that has the focus. */
  unpinSaved() {
    for (const [path, edit] of this.byPath.get()) if (edit.isPinned && edit.savedAt !== undefined) this.put(path, { ...edit, isPinned: false });
  }

  retry(path: string) {
    const edit = this.byPath.get().get(path);
    if (edit) this.change(path, { ...edit, error: undefined });
  }

  discard(path: string) {
    this.put(path, undefined);
  }

  /** Hands what is held back to the outbox. */
  save = () => {
    clearTimeout(this.timer);
    for (const path of this.held) {
      const edit = this.byPath.get().get(path);
      if (edit && !edit.error) void this.deliver(path, edit);
    }
    this.held.clear();
  };

  /** Sends values that no input shows meanwhile, such as the order of rows. */
  async send(fields: Edit["fields"], baseSeq: number, options?: Omit<SendOptions, "baseSeq">) {
    this.blankSince = undefined;
    const { seq } = await send("content_set_document_fields", { documentId: this.documentId, fields }, { baseSeq, quiet: true, ...options });
    this.seqs.push(seq);
    return seq;
  }

  /** Deletes a new entry that was left as it came. The server refuses if anyone has written in it since. */
  dropIfBlank() {
    const { documentId, blankSince: baseSeq } = this;
    if (baseSeq === undefined || this.isOnScreen) return;
    this.blankSince = undefined;
    // If this fails, an empty draft stays, which is no cause for a message.
    call("content_delete_document", { documentId, baseSeq }).catch(() => undefined);
  }

  private async deliver(path: string, { value, fields, baseSeq }: Edit) {
    let outcome: Partial<Edit> | undefined;
    try {
      const { documentId } = this;
      const typed = typeof value === "string" ? value : undefined;
      outcome = { savedAt: await this.send(fields, baseSeq, { coalesce: `${documentId} ${path}`, typed, field: { documentId, name: path } }) };
    } catch (error) {
      // A conflict ends here only when the user has chosen the other version.
      outcome = error instanceof ApiError && error.details.conflicts ? undefined : { error: messageOf(error) };
    }
    const latest = this.byPath.get().get(path);
    if (latest?.fields !== fields) return;
    this.put(path, outcome && { ...latest, ...outcome });
    if (outcome?.error && !this.isOnScreen) toast("A change was not saved", { tone: "danger", description: `${outcome.error} It is kept in the entry, on this device.` });
  }

  private put(path: string, edit: Edit | undefined) {
    const edits = new Map(this.byPath.get());
    const concernsRefusal = Boolean(edit?.error ?? edits.get(path)?.error);
    if (edit) edits.set(path, edit);
    else edits.delete(path);
    this.byPath.set(edits);
    if (!concernsRefusal) return;
    // The outbox has let go of these, and a reload must not lose them.
    const refused = [...edits].filter(([, { error }]) => error).map(([name, kept]) => [name, { ...kept, isPinned: false }]);
    if (refused.length > 0) localStorage.setItem(this.storageKey, JSON.stringify(refused));
    else localStorage.removeItem(this.storageKey);
  }
}

const open = new Map<string, Edits>();

/** An entry's edits outlive its view, so that coming back while offline still shows them. */
export function editsOf(documentId: string): Edits {
  const edits = open.get(documentId) ?? new Edits(documentId);
  open.set(documentId, edits);
  return edits;
}
