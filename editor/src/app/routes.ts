// Every screen: its address under /admin, who may open it, and its place in the navigation. A screen is its module's
// default export, is loaded when first opened, and reads its parameters with wouter's `useParams`.

import { ChartColumn, FileText, FileUp, GitPullRequestArrow, History, House, Image, Inbox, type LucideIcon, Palette, PenLine, Plug, Puzzle, ScrollText, Settings, Sparkles, Star, Store, Users } from "lucide-react";
import { type ComponentType, lazy } from "react";

import { type Capability, useCan } from "../data";

const READS_CONTENT: Capability[] = ["content.read", "records.read"];
const READS_HISTORY: Capability[] = ["site.read", "content.read", "media.read"];
const GROUPS = [undefined, "Site", "Visitors", "Changes", "AI", "Manage"] as const;

export interface AppRoute {
  /** The address that the navigation links to. */
  path: string;
  /** A pattern for the addresses that it answers, if those are more than `path`. */
  pattern?: string;
  screen: ComponentType;
  /** The user needs one of these. */
  needs?: Capability[];
  nav?: { label: string; icon: LucideIcon; group?: (typeof GROUPS)[number] };
  /** It takes the whole window, without the navigation. */
  fullWindow?: boolean;
}

/** The first that matches is shown. */
export const ROUTES: AppRoute[] = [
  { path: "/", screen: lazy(() => import("../home/Home")), nav: { label: "Home", icon: House } },
  { path: "/pages", needs: ["site.read"], screen: lazy(() => import("../pages/PageList")), nav: { label: "Pages", icon: FileText, group: "Site" } },
  { path: "/pages/:id", needs: ["site.read"], screen: lazy(() => import("../canvas/EditorScreen")), fullWindow: true },
  { path: "/content", pattern: "/content/:collection?", needs: READS_CONTENT, screen: lazy(() => import("../content/Content")), nav: { label: "Content", icon: PenLine, group: "Site" } },
  { path: "/content/:collection/fields", needs: ["content.manage"], screen: lazy(() => import("../content/schema/Schema")) },
  { path: "/content/:collection/:id", needs: READS_CONTENT, screen: lazy(() => import("../content/entry/Writing")), fullWindow: true },
  { path: "/media", pattern: "/media/:id?", needs: ["media.read"], screen: lazy(() => import("../media/Library")), nav: { label: "Media", icon: Image, group: "Site" } },
  { path: "/themes", needs: ["site.style.edit"], screen: lazy(() => import("../themes/Themes")), nav: { label: "Themes", icon: Palette, group: "Site" } },
  { path: "/import", needs: ["pages.edit", "content.create"], screen: lazy(() => import("../importing/ImportScreen")), nav: { label: "Import", icon: FileUp, group: "Site" } },
  { path: "/forms", pattern: "/forms/:collection?", needs: ["records.read"], screen: lazy(() => import("../visitors/Inbox")), nav: { label: "Forms", icon: Inbox, group: "Visitors" } },
  { path: "/reviews", pattern: "/reviews/:view?", needs: ["records.read"], screen: lazy(() => import("../visitors/Reviews")), nav: { label: "Reviews", icon: Star, group: "Visitors" } },
  { path: "/shop", pattern: "/shop/:view?", needs: ["commerce.read"], screen: lazy(() => import("../shop/Shop")), nav: { label: "Shop", icon: Store, group: "Visitors" } },
  { path: "/shop/orders/:id", needs: ["commerce.read"], screen: lazy(() => import("../shop/OrderScreen")) },
  { path: "/analytics", needs: ["analytics.read"], screen: lazy(() => import("../analytics/Analytics")), nav: { label: "Analytics", icon: ChartColumn, group: "Visitors" } },
  { path: "/history", pattern: "/history/:view?", needs: READS_HISTORY, screen: lazy(() => import("../history/HistoryScreen")), nav: { label: "History", icon: History, group: "Changes" } },
  { path: "/review", pattern: "/review/:id?", needs: READS_HISTORY, screen: lazy(() => import("../review/Review")), nav: { label: "Proposals", icon: GitPullRequestArrow, group: "Changes" } },
  { path: "/audit", pattern: "/audit/:view?", needs: ["audit.read", "audit.erase"], screen: lazy(() => import("../audit/Audit")), nav: { label: "Audit", icon: ScrollText, group: "Changes" } },
  { path: "/audit/runs/:runId", needs: ["audit.read"], screen: lazy(() => import("../audit/Replay")) },
  { path: "/connectors", pattern: "/connectors/:id?", needs: ["ai.providers.manage"], screen: lazy(() => import("../connectors/Connectors")), nav: { label: "MCP", icon: Plug, group: "AI" } },
  { path: "/providers", pattern: "/providers/:id?", needs: ["ai.providers.manage"], screen: lazy(() => import("../agent/Providers")), nav: { label: "Providers", icon: Sparkles, group: "AI" } },
  { path: "/authorize", fullWindow: true, screen: lazy(() => import("../connectors/Consent")) },
  { path: "/people", pattern: "/people/:view?", needs: ["users.manage"], screen: lazy(() => import("../people/People")), nav: { label: "People", icon: Users, group: "Manage" } },
  { path: "/plugins", pattern: "/plugins/:id?", needs: ["plugins.manage"], screen: lazy(() => import("../plugins/Plugins")), nav: { label: "Plugins", icon: Puzzle, group: "Manage" } },
  { path: "/settings/webhooks/:id", needs: ["integrations.manage"], screen: lazy(() => import("../integrations/WebhookScreen")) },
  { path: "/settings", pattern: "/settings/*?", needs: ["settings.read", "settings.write", "pages.edit", "integrations.manage"], screen: lazy(() => import("../settings/Settings")), nav: { label: "Settings", icon: Settings, group: "Manage" } },
  { path: "/account", screen: lazy(() => import("../people/Account")) },
];

export function useNavigation() {
  const can = useCan();
  const links = ROUTES.flatMap(({ path, needs, nav }) => (nav && (!needs || can(...needs)) ? [{ path, ...nav }] : []));
  return links.sort((a, b) => GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group));
}
