// What a list shows, as its address says, and the pages of entries that answer it.

import { call, type ToolInput, type ToolOutput, useQuery, useRead } from "../../data";
import { useUrlState } from "../../kit/url-state";
import { type Collection, type FieldDefinition, isLong, itemsOf, type Listed, titleField, touchesContent } from "../collections";

export const PAGE_ROWS = 100;
export const BEST_HITS = 100;
const FIELD_COLUMNS = 3;

export type Listing = ToolInput<"content_list_documents">;

export interface Condition {
  field: string;
  operator: string;
  value: string;
}

export const STATUSES = ["draft", "scheduled", "published", "changed"] as const;

export const spell = ({ field, operator, value }: Condition) => `${field}:${operator}:${value}`;

export function columnsOf(collection: Collection): { picture?: FieldDefinition; columns: FieldDefinition[] } {
  const others = collection.fields.filter((field) => field !== titleField(collection) && field.type !== "media");
  // A message is what a record is about; an article's body is not what tells it from the next.
  const columns = others.filter((field) => !isLong(field) || (collection.records && field.type === "longText")).slice(0, FIELD_COLUMNS);
  return { picture: collection.fields.find(({ type }) => type === "media"), columns };
}

export function useListView(collection: Collection) {
  const [state, change] = useUrlState();
  const search = state.get("q") ?? "";
  const status = STATUSES.find((known) => known === state.get("status"));
  const sort = state.get("sort") ?? "-updatedAt";
  const conditions = state.getAll("where").map((text): Condition => {
    const [field = "", operator = "", ...value] = text.split(":");
    return { field, operator, value: value.join(":") };
  });

  const [words, isInText] = [search.trim(), state.get("in") === "text"];
  const hits = useQuery("content_search_documents", words && isInText ? { query: words, collection: collection.slug, limit: BEST_HITS } : null, { on: touchesContent, keepPrevious: true });
  const found = words && isInText ? hits.data : undefined;
  // Every entry has an id, so none is in an empty list.
  const searched = found
    ? [{ field: "id", operator: "in", value: found.documents.map(({ id }) => id).join(",") }]
    : [{ field: titleField(collection)?.name ?? "slug", operator: "contains", value: words }].filter(() => words);
  const where: Record<string, Record<string, string>> = Object.create(null);
  for (const { field, operator, value } of [...conditions, ...searched]) where[field] = { ...where[field], [operator]: value };
  const { picture, columns } = columnsOf(collection);
  const listing: Listing = { collection: collection.slug, where, status, sort, fields: [...(picture ? [picture] : []), ...columns].map(({ name }) => name) };
  const hidden = found ? found.total - found.documents.length : 0;
  return { search, isInText, hidden, searchError: hits.error, status, sort, conditions, listing, change, isNarrowed: Boolean(search || status || conditions.length) };
}

export interface Page extends Pick<ToolOutput<"content_look_up">, "entries" | "media"> {
  offset: number;
  rows: Listed[];
  total: number;
  seq: number;
}

export function usePage(collection: Collection, listing: Listing, page: number) {
  const input = { ...listing, offset: page * PAGE_ROWS, limit: PAGE_ROWS };
  async function load(): Promise<Page> {
    const { documents, total, seq } = await call("content_list_documents", input);
    const references = collection.fields.filter(({ type }) => type === "media" || type === "relation");
    const ids = [...new Set(documents.flatMap(({ fields }) => references.flatMap(({ name }) => itemsOf(fields[name]).slice(0, 2))))];
    const { entries = [], media = [] } = ids.length > 0 ? await call("content_look_up", { ids }) : {};
    return { offset: input.offset, rows: documents, total, seq, entries, media };
  }
  return useRead(`entries ${JSON.stringify(input)}`, load, { on: touchesContent, keepPrevious: true });
}
