// Blocks that come from the site itself: its components, a loop for each public collection, and its files.

import { Component, Repeat, SquareDashed } from "lucide-react";

import { touchesKind, useQuery } from "../../data";
import { addressOf, kindOf, type MediaFile, nameOf } from "../../media/file";
import { useBindableCollections } from "../../pages/collections";
import { useDraft, useSelected } from "../model/editor";
import { attributeOf, lineage } from "../model/nodes";
import { attribute, escapeHtml, literal } from "../model/source";
import { withProducts } from "./blocks/shop";
import { type Block, BLOCKS } from "./catalogue";
import { CARD_CSS, GRID_CSS } from "./markup";

const ON_COMPONENTS = { on: touchesKind("component") };
const OUTLET: Block = { group: "Components", name: "Outlet", icon: SquareDashed, html: "<template outlet></template>" };

export function useSiteBlocks(): Block[] {
  const draft = useDraft();
  const components = useQuery("site_list_documents", { kind: "component" }, ON_COMPONENTS).data?.documents ?? [];
  const collections = useBindableCollections();
  return [
    ...components
      .filter(({ id, status, locale }) => id !== draft.id && status !== "deleted" && !locale)
      .map(({ title, slug }) => ({ group: "Components", name: title, icon: Component, html: `<template${attribute("component", slug)}></template>` })),
    ...(draft.kind === "page" ? [] : [OUTLET]),
    ...collections.filter(({ routeBase }) => routeBase).map(({ slug, label, fields }) => loopBlock(slug, label ?? slug, fields)),
  ];
}

/** The ready blocks, as they suit this site and the selection. */
export function useReadyBlocks(): Block[] {
  const [{ kind, nodes }, selected] = [useDraft(), useSelected()];
  const hasEntry = kind !== "page" || selected.some((node) => lineage(nodes, node).some((around) => attributeOf(around, "each") !== undefined));
  const blocks = BLOCKS.filter(({ needsEntry }) => hasEntry || !needsEntry);
  return withProducts(blocks, useBindableCollections().find(({ shop }) => shop === "products")?.slug);
}

function loopBlock(slug: string, name: string, fields: Record<string, unknown>[]): Block {
  const named = (type: string) => fields.find((field) => field.type === type && !field.private)?.name as string | undefined;
  const [title, more] = [named("text") ?? "slug", named("longText")];
  const card = `<article class="ui-card"><h3><a href="{{ entry.url }}">{{ entry.${title} }}</a></h3>${more ? `<p>{{ entry.${more} }}</p>` : ""}</article>`;
  const html = `<div class="ui-grid"><template${attribute("each", slug)} sort="-publishedAt" limit="6">${card}</template></div>`;
  return { group: "Loops", name, icon: Repeat, html, css: [GRID_CSS, CARD_CSS] };
}

export function mediaBlock(file: MediaFile): Block {
  const [name, kind, address] = [nameOf(file), kindOf(file), addressOf(file)];
  const html =
    kind === "image" ? `<img${attribute("src", address)}${attribute("alt", literal(file.alt ?? ""))}>`
    : kind === "video" || kind === "audio" ? `<${kind} controls${attribute("src", address)}></${kind}>`
    : `<a${attribute("href", address)}>${escapeHtml(literal(name))}</a>`;
  return { group: "Media", name, html };
}
