// What the palette finds on the server: entries and pages by their words, and files by their names.

import { useLocation } from "wouter";

import { noFrame, useCan, useQuery } from "../data";
import type { PaletteCommand } from "./commands";
import { KINDS, screenOf, titleOf } from "./documents";

const LIMIT = 8;
const ONCE = { on: noFrame };

/** `listed` are the ids of the documents that the palette shows already. */
export function useFound(search: string, listed: ReadonlySet<string>): { commands: PaletteCommand[]; isSearching: boolean } {
  const [, navigate] = useLocation();
  const can = useCan();
  // The server completes a word from its second letter on, and would find nothing for the first.
  const query = search.trim().replace(/\s+[a-z]$/i, "");
  const [readsText, readsFiles] = [query !== "" && can("site.read", "content.read", "records.read"), query !== "" && can("media.read")];
  const texts = useQuery("content_search_documents", readsText ? { query, limit: LIMIT } : null, ONCE);
  const files = useQuery("list_media", readsFiles ? { query } : null, ONCE);

  const documents = [
    ...(texts.data?.documents ?? []).map((document) => ({ ...document, group: "In the content", detail: document.snippet })),
    ...(files.data?.media ?? []).slice(0, LIMIT).map(({ id, filename, title }) => ({ id, kind: "media" as const, title: title || filename, slug: filename, group: "Files", detail: undefined })),
  ];
  const commands = documents.flatMap((document) => {
    const screen = screenOf(document);
    if (!screen || listed.has(document.id)) return [];
    return [{ group: document.group, label: titleOf(document), detail: document.detail, icon: KINDS[document.kind].icon, run: () => navigate(screen) }];
  });
  return { commands, isSearching: (readsText && !texts.data && !texts.error) || (readsFiles && !files.data && !files.error) };
}
