// The site's pages, templates and components, kept current.

import type { DocumentRow } from "../app/documents";
import { touchesKind, useQuery } from "../data";

const ON_MARKUP = { on: touchesKind("page", "template", "component") };

export const SECTIONS = [
  { value: "page", label: "Pages", purpose: "Add one here, or ask a connected agent to build it." },
  { value: "template", label: "Templates", purpose: "A template is the layout around pages, or the page of each entry in a collection." },
  { value: "component", label: "Components", purpose: "A component is a piece that many pages share, such as a card or a footer." },
] as const;

export const usePages = () => useQuery("admin_list_pages", {}, ON_MARKUP);

/** Those of one kind that match a search, the home page first. */
export function findPages(documents: readonly DocumentRow[], kind: DocumentRow["kind"], search: string): DocumentRow[] {
  const wanted = search.trim().toLowerCase();
  return documents
    .filter((page) => page.kind === kind && `${page.title} /${page.slug}`.toLowerCase().includes(wanted))
    .sort((a, b) => Number(b.path === "/") - Number(a.path === "/"));
}
