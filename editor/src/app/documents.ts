// How each kind of document is named and drawn, and which screen opens it.

import { Braces, Component, CornerUpRight, Database, FileText, Image, LayoutTemplate, type LucideIcon, Menu, Palette, PenLine, Settings } from "lucide-react";

import type { DocumentKind, ToolOutput } from "../data";

export type DocumentRow = ToolOutput<"admin_list_pages">["documents"][number];

export const KINDS: Record<DocumentKind, { label: string; icon: LucideIcon }> = {
  page: { label: "Page", icon: FileText },
  template: { label: "Template", icon: LayoutTemplate },
  component: { label: "Component", icon: Component },
  stylesheet: { label: "Stylesheet", icon: Palette },
  collection: { label: "Collection", icon: Database },
  entry: { label: "Entry", icon: PenLine },
  media: { label: "File", icon: Image },
  script: { label: "Script", icon: Braces },
  redirect: { label: "Redirect", icon: CornerUpRight },
  menu: { label: "Menu", icon: Menu },
  settings: { label: "Settings", icon: Settings },
};

export function titleOf({ kind, title }: { kind: DocumentKind; title: string }): string {
  return kind === "settings" ? "Site settings" : title || "Untitled";
}

type Located = Pick<DocumentRow, "id" | "kind"> & { slug?: string; collection?: string | null; status?: DocumentRow["status"] | null };

export function screenOf({ id, kind, slug, collection, status }: Located): string | undefined {
  if (status === "deleted") return undefined;
  const screens: Partial<Record<DocumentKind, string>> = {
    page: `/pages/${id}`,
    template: `/pages/${id}`,
    component: `/pages/${id}`,
    collection: `/content/${slug ?? id}`,
    entry: collection ? `/content/${collection}/${id}` : `/content/${id}`,
    media: `/media/${id}`,
    redirect: "/settings/redirects",
    settings: "/settings",
  };
  return screens[kind];
}
