// What a template is used for.

import type { ComponentProps } from "react";

import { Select } from "../kit";
import { useBindableCollections } from "./collections";

export function describeTarget(target?: string | null): string {
  const [sort, collection] = target?.split(":") ?? [];
  if (collection) return sort === "tags" ? `Each tag of ${collection}` : `Each entry of ${collection}`;
  return sort === "everywhere" ? "Around every page" : sort === "404" ? "Page not found" : "Pages that choose it";
}

export function TargetSelect(props: ComponentProps<typeof Select>) {
  const collections = useBindableCollections();
  const routed = collections.filter(({ routeBase }) => routeBase).flatMap(({ slug }) => [`entries:${slug}`, `tags:${slug}`]);
  const targets = new Set(["", "everywhere", "404", ...routed, String(props.value ?? "")]);
  return <Select {...props}>{[...targets].map((target) => <option key={target} value={target}>{describeTarget(target)}</option>)}</Select>;
}
