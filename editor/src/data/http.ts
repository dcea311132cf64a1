// Requests to the API, with the sign-in's token against forgery, and its refusals as errors.

import { createStore } from "../kit/store";
import { inPlainWords } from "./wording";

/** A refusal by the server, or with status 0 no answer from it. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    /** The whole `error` object, with `hint` and whatever else this refusal adds. */
    readonly details: Record<string, unknown> = {},
  ) {
    super(inPlainWords(message));
  }

  /** The same request may succeed later. */
  get isTemporary(): boolean {
    return this.status === 0 || this.status === 401 || this.status === 429 || this.status >= 500;
  }
}

/** Whether the error is a refusal that carries this flag, such as `needsCode`. */
export function isRefusal(error: unknown, flag: string): boolean {
  return error instanceof ApiError && Boolean(error.details[flag]);
}

export const csrfToken = createStore("");

export interface RequestOptions {
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

const unreachable = (status: number) =>
  new ApiError(status, "unavailable", "Daybook cannot be reached. Check your connection and try again.");

/** `path` is under /api/v1. */
export async function request<Result>(method: string, path: string, { body, headers, signal }: RequestOptions = {}): Promise<Result> {
  let response: Response;
  let text: string;
  try {
    response = await fetch(`/api/v1${path}`, {
      method,
      signal,
      headers: { "content-type": "application/json", "x-daybook-csrf": csrfToken.get(), ...headers },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    text = await response.text();
  } catch {
    throw unreachable(0);
  }
  if (response.status === 204) return undefined as Result;
  if (!response.headers.get("content-type")?.includes("json")) {
    if (response.status === 413) throw new ApiError(413, "too_large", "This is more than the server accepts at once.");
    // A proxy or a captive portal answered in Daybook's place.
    throw unreachable(0);
  }
  const answer = JSON.parse(text) as { error?: { code: string; message: string } };
  if (response.ok) return answer as Result;
  throw answer.error ? new ApiError(response.status, answer.error.code, answer.error.message, answer.error) : unreachable(response.status);
}
