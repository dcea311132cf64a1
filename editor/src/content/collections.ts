// Collections, their fields and their entries as the server describes them, and what the user may do with each.

import { type Query, type ToolInput, type ToolOutput, touchesKind, useCan, useQuery, useSession } from "../data";
import { capitalized } from "../kit";

type FieldChange = NonNullable<ToolInput<"content_set_collection">["fields"]>[number];
export type FieldType = NonNullable<FieldChange["type"]>;

export interface FieldDefinition extends Omit<FieldChange, "type" | "default" | "fields" | "renameTo" | "index" | "unset"> {
  type: FieldType;
  default?: unknown;
  fields?: FieldDefinition[];
}

export type Collection = Omit<ToolOutput<"content_list_collections">["collections"][number], "fields"> & { fields: FieldDefinition[] };

type Details = "locale" | "translationOf" | "authorId" | "publishedAt" | "updatedAt" | "scheduledAt" | "scheduleMissed";
export type Listed = ToolOutput<"content_list_documents">["documents"][number] & Partial<Record<Details, string>>;
export type Entry = Listed & { seq: number; collection: string; slugFollowsTitle?: boolean };

const touchesCollections = touchesKind("collection");
export const touchesContent = touchesKind("entry", "collection", "media");

export function useCollections(): Query<Collection[]> {
  const query = useQuery("content_list_collections", {}, { on: touchesCollections });
  // The shop has screens of its own for its records.
  const collections = query.data?.collections.filter(({ shop, records }) => !(shop && records)) as Collection[] | undefined;
  const rank = ({ slug, records }: Collection) => (slug === "posts" ? 0 : records ? 2 : 1);
  return { ...query, data: collections?.toSorted((a, b) => rank(a) - rank(b)) };
}

/** "featuredMedia" as "Featured media". */
export function labelOf({ name, label }: { name: string; label?: string }): string {
  const words = name.replace(/(?<=[a-z\d])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/[_-]+/g, " ");
  return label ?? capitalized(words);
}

export const nameOf = ({ slug, label }: Collection) => labelOf({ name: label || slug });
export const titleOf = ({ title }: { title: string }) => title.trim() || "Untitled";
export const titleField = ({ fields }: Collection) => fields.find(({ name, type }) => type === "text" && (name === "title" || name === "name"));
export const isLong = ({ type }: FieldDefinition) => ["longText", "markdown", "html", "json", "repeater"].includes(type);

/** A value that is one item or several, as a list. */
export const itemsOf = (value: unknown): string[] => [value ?? []].flat().map(String);

/** Without an entry: whether it holds for any of the collection's entries. The server has the last word. */
export function useRights({ records, shop }: Collection, entry?: Listed) {
  const can = useCan();
  const { user } = useSession();
  const isOwn = !entry || entry.authorId === user.id;
  const may = (action: "edit" | "publish") => (records ? can("records.manage") : can(`content.${action}.any`) || (isOwn && can(`content.${action}.own`)));
  return {
    create: can(records ? "records.manage" : "content.create"),
    edit: may("edit"),
    publish: may("publish"),
    /** A translation sells its source, so its own prices charge no one. */
    price: shop !== "products" || Boolean(entry?.translationOf) || can("commerce.manage"),
    manage: can("content.manage") && (!records || can("records.manage")),
  };
}
