// Uploads. They go on when the screen that started them closes, a few at a time.

import { ApiError, call, refreshQueries, session } from "../data";
import { messageOf, toast } from "../kit";
import { createStore } from "../kit/store";
import { addressOf, type MediaFile } from "./file";

const AT_ONCE = 3;

export interface Upload {
  file: File;
  /** From 0 to 1. */
  progress: number;
  /** The media whose file it replaces. */
  replaces?: string;
  error?: string;
  cancel: () => void;
}

export const uploads = createStore<readonly Upload[]>([]);

const lanes: Promise<unknown>[] = [];

addEventListener("beforeunload", (event) => uploads.get().some(({ error }) => !error) && event.preventDefault());

/** Adds a file to the library, or with `replaces` swaps that media's file. It gives nothing if the user cancels. */
export function upload(file: File, replaces?: string): Promise<MediaFile | undefined> {
  const abort = new AbortController();
  const show = (change: Partial<Upload>) => uploads.set(uploads.get().map((other) => (other.cancel === cancel ? { ...other, ...change } : other)));
  function cancel() {
    abort.abort();
    uploads.set(uploads.get().filter((other) => other.cancel !== cancel));
  }
  async function run() {
    try {
      abort.signal.throwIfAborted();
      const stored = await store(file, replaces, abort.signal, (progress) => show({ progress }));
      await refreshQueries();
      cancel();
      return stored;
    } catch (error) {
      if (abort.signal.aborted) return undefined;
      show({ error: messageOf(error) });
      throw error;
    }
  }
  uploads.set([...uploads.get(), { file, replaces, progress: 0, cancel }]);
  const done = Promise.resolve(lanes.length < AT_ONCE ? undefined : lanes.shift()).then(run);
  lanes.push(done.catch(() => {}));
  return done;
}

async function store(file: File, replaces: string | undefined, signal: AbortSignal, onProgress: (share: number) => void) {
  const { id, uploadUrl = "" } = await (replaces ? call("media_update", { id: replaces, upload: true }) : call("media_upload", { filename: file.name }));
  try {
    const { warnings } = await sendFile<{ warnings?: string[] }>(addressOf({ url: uploadUrl }), file, signal, onProgress);
    if (warnings) toast(`${file.name} was cleaned`, { description: warnings.join(" ") });
  } catch (error) {
    // Otherwise the library would keep a place for a file that is not coming.
    if (!replaces && session.get()?.capabilities.includes("media.delete")) await call("media_delete", { id }).catch(() => {});
    throw error;
  }
  return (await call("content_look_up", { ids: [id] })).media[0];
}

/** Only XMLHttpRequest reports an upload's progress. */
export function sendFile<Answer>(path: string, file: File, signal: AbortSignal, onProgress: (share: number) => void) {
  return new Promise<Answer>((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("PUT", path);
    request.responseType = "json";
    request.upload.addEventListener("progress", ({ loaded, total }) => onProgress(total ? loaded / total : 1));
    request.addEventListener("loadend", () => {
      const answer = request.response as (Answer & { error?: { code: string; message: string } }) | null;
      if (answer && !answer.error) return resolve(answer);
      const message = request.status === 413 ? "This file is larger than the server accepts." : "The upload broke off. Check your connection and try again.";
      reject(new ApiError(request.status, answer?.error?.code ?? "unavailable", answer?.error?.message ?? message));
    });
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}
