// Every screen: its address under /admin, who may open it, and its place in the navigation. A screen is its module's
// default export, is loaded when first opened, and reads its parameters with wouter's `useParams`.

import { House, Image, type LucideIcon } from "lucide-react";
import { type ComponentType, lazy } from "react";

import { type Capability, useCan } from "../data";

export interface AppRoute {
  /** The address that the navigation links to. */
  path: string;
  /** A pattern for the addresses that it answers, if those are more than `path`. */
  pattern?: string;
  screen: ComponentType;
  /** The user needs one of these. */
  needs?: Capability[];
  nav?: { label: string; icon: LucideIcon; group?: "Site" | "Changes" | "AI" | "Manage" };
  /** It takes the whole window, without the navigation. */
  fullWindow?: boolean;
}

/** The first that matches is shown. For example, `{ path: "/media", pattern: "/media/:id?", needs: ["media.read"], … }`. */
export const ROUTES: AppRoute[] = [
  { path: "/", screen: lazy(() => import("../home/Home")), nav: { label: "Home", icon: House } },
  { path: "/media", pattern: "/media/:id?", needs: ["media.read"], screen: lazy(() => import("../media/Library")), nav: { label: "Media", icon: Image, group: "Site" } },
];

export function useNavigation() {
  const can = useCan();
  return ROUTES.flatMap(({ path, needs, nav }) => (nav && (!needs || can(...needs)) ? [{ path, ...nav }] : []));
}
