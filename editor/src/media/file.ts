// A file of the library, and how it is named and addressed.

import { type ToolInput, type ToolOutput, touchesKind, useCan, useQuery } from "../data";

export type MediaFile = ToolOutput<"list_media">["media"][number];
export type MediaKind = NonNullable<ToolInput<"list_media">["kind"]>;

export const nameOf = (file: MediaFile) => file.title || file.filename;

/** What to write in `src`, `href` or Markdown. It has no host, so it survives a move to another domain. */
export const addressOf = (file: Pick<MediaFile, "url">) => new URL(file.url).pathname;

/** Where the draft's file is, which after a replacement is not yet what the public gets. */
export const draftAddressOf = (file: MediaFile) => addressOf({ url: file.draftUrl ?? file.url });

export function kindOf({ type }: MediaFile): MediaKind | undefined {
  return type ? ((["image", "video", "audio", "font"] as const).find((kind) => type.startsWith(kind)) ?? "document") : undefined;
}

export function sizeOf(bytes: number): string {
  if (bytes < 1_000) return `${bytes} B`;
  return bytes < 1_000_000 ? `${Math.round(bytes / 1_000)} KB` : `${(bytes / 1_000_000).toFixed(1)} MB`;
}

export function summaryOf(file: MediaFile): string {
  if (!file.type) return "Waiting for its file";
  return [file.width && `${file.width} × ${file.height}`, sizeOf(file.bytes)].filter(Boolean).join(" · ");
}

const ON_MEDIA = { on: touchesKind("media") };

/** The file with this id, for someone who may see it. */
export function useFile(id?: string | null): MediaFile | undefined {
  return useQuery("list_media", useCan()("media.read") && id ? { id } : null, ON_MEDIA).data?.media[0];
}
