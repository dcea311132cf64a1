// Calling the catalog's tools, with the types that were generated from it.

import { ApiError, csrfToken, isRefusal, request, type RequestOptions } from "./http";
import { askForPassword, loadSession } from "./session";
import type { Tools } from "./tools.generated";

export type ToolName = keyof Tools;
export type ToolInput<Name extends ToolName> = Tools[Name]["input"];
export type ToolOutput<Name extends ToolName> = Tools[Name]["output"] & { seq: number; warnings?: string[] };

type CallOptions = Omit<RequestOptions, "body">;

/** Calls a tool once, now. Edits that must survive a lost connection go through `send` instead. */
export function call<Name extends ToolName>(name: Name, input: ToolInput<Name>, options?: CallOptions): Promise<ToolOutput<Name>> {
  return post(`/tools/${name}`, { body: input, ...options });
}

/** A POST by the signed-in user. When the server wants their password first, it asks for it and tries again. */
export async function post<Result>(path: string, options: RequestOptions): Promise<Result> {
  const token = csrfToken.get();
  try {
    return await request("POST", path, options);
  } catch (error) {
    if (isRefusal(error, "confirmPassword")) {
      if (await askForPassword()) return post(path, options);
      throw new ApiError(403, "forbidden", "Nothing was changed, because this needs your password.");
    }
    if (error instanceof ApiError && (error.status === 401 || error.status === 403)) {
      // The sign-in has ended or was renewed in another tab, or the user's rights have changed.
      await loadSession();
      if (csrfToken.get() !== token) return post(path, options);
    }
    throw error;
  }
}
