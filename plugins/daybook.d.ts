// The types for a Daybook plugin. To bring them up to date: daybook plugin types > daybook.d.ts

/** `export const onEvent`: gets every change that the plugin may read, but its own. */
export type OnEvent = (event: SiteEvent, cms: Cms) => Promise<unknown> | void;
/** `export const onSchedule`: runs when one of the manifest's `schedules` is due. */
export type OnSchedule = (schedule: { name: string; due: string }, cms: Cms) => Promise<unknown> | void;
/** A member of `export const tools`. What it returns is the tool's result. */
export type ToolHandler<Arguments = Record<string, unknown>> = (args: Arguments, cms: Cms) => unknown;

export type Input<Name extends keyof Tools> = Tools[Name]["input"];
export type Output<Name extends keyof Tools> = Tools[Name]["output"] & { seq: number; warnings?: string[] };
type Mutation = Input<"site_mutate_tree">;

export interface Cms {
  /** Runs a tool. It rejects with a {@link Refusal}. */
  call<Name extends keyof Tools>(tool: Name, args?: Input<Name>): Promise<Output<Name>>;
  content: {
    tree: {
      /** Raw tree operations, all or nothing. */
      mutate(operations: Mutation | Mutation["operations"]): Promise<Output<"site_mutate_tree">>;
    };
  };
  /** Reaches only the manifest's `hosts`. */
  fetch(url: string, options?: { method?: string; headers?: Record<string, string>; body?: string }): Promise<FetchResponse>;
  /** The manifest's `settings` that have a value or a default. */
  settings: Readonly<Record<string, string | undefined>>;
  /** JSON values that outlast the plugin's process. */
  storage: {
    get(key: string): Promise<unknown>;
    set(key: string, value: unknown): Promise<void>;
    delete(key: string): Promise<void>;
  };
}

export interface FetchResponse {
  ok: boolean;
  status: number;
  url: string;
  headers: { get(name: string): string | null };
  text(): Promise<string>;
  json(): Promise<unknown>;
}

export interface Refusal extends Error {
  code: "invalid_input" | "not_found" | "forbidden" | "conflict" | "too_large" | "rate_limited" | "unavailable";
  hint: string;
}

export interface SiteEvent {
  seq: number;
  type: string;
  at: string;
  actor: { kind: string; id: string | null; name: string };
  summary: string;
  documents: ChangedDocument[];
}

type ListedDocument = Output<"site_list_documents">["documents"][number];

export interface ChangedDocument {
  id: string;
  kind: ListedDocument["kind"];
  title: string;
  /** `null` once no version is left. */
  status: ListedDocument["status"] | null;
  version: "draft" | "scheduled" | "live";
  /** Publishing is `copied`, with the version `live`. */
  change: "created" | "edited" | "erased" | "copied" | "dropped";
  /** The draft's new and changed nodes. In `properties`, an attribute has `@` before its name, as in `@href`. */
  nodes: { id: string; kind: string; parent: string | null; properties: Record<string, unknown>; children: string[] }[];
  removed: string[];
}
