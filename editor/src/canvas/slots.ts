// What is shown around the canvas. Each of these is drawn once the draft is here, and may call `useEditor`.

import { Component, Files, History, Layers as LayersIcon, LayoutTemplate, ListTree, type LucideIcon, Plus, Settings2, Sparkles, SwatchBook } from "lucide-react";
import { type ComponentType, lazy } from "react";

import type { Capability } from "../data";
import { CodeDrawer } from "../inspector/code/Drawer";
import { DocumentCommands } from "../panels/Commands";
import { PublishButton } from "../publish/PublishButton";
import { Layers } from "./layers/Layers";

export interface Slot {
  id: string;
  content: ComponentType;
  /** The user needs one of these. */
  needs?: Capability[];
}

export interface SidePanel extends Slot {
  label: string;
  icon: LucideIcon;
  /** One capital letter. */
  shortcut?: string;
}

const documents = (name: "Pages" | "Components" | "Templates") => lazy(() => import("../panels/Documents").then((panels) => ({ default: panels[name] })));

/** On the left, in the order of their buttons. Each draws a `Panel`. */
export const PANELS: SidePanel[] = [
  { id: "insert", label: "Insert", icon: Plus, shortcut: "A", needs: ["site.structure.edit"], content: lazy(() => import("./insert/Insert")) },
  { id: "layers", label: "Layers", icon: LayersIcon, shortcut: "Z", needs: ["site.structure.edit", "site.style.edit"], content: Layers },
  { id: "pages", label: "Pages", icon: Files, shortcut: "P", content: documents("Pages") },
  { id: "components", label: "Components", icon: Component, shortcut: "C", needs: ["site.structure.edit"], content: documents("Components") },
  { id: "templates", label: "Templates", icon: LayoutTemplate, shortcut: "T", needs: ["site.structure.edit"], content: documents("Templates") },
  { id: "menus", label: "Menus", icon: ListTree, shortcut: "M", needs: ["pages.edit"], content: lazy(() => import("../panels/Menus")) },
  { id: "tokens", label: "Design tokens", icon: SwatchBook, shortcut: "D", needs: ["site.style.edit"], content: lazy(() => import("../panels/Tokens")) },
  { id: "seo", label: "Settings and SEO", icon: Settings2, shortcut: "S", needs: ["pages.edit"], content: lazy(() => import("../panels/PageSettings")) },
  { id: "activity", label: "Activity", icon: History, shortcut: "H", content: lazy(() => import("./activity/Activity")) },
  { id: "agent", label: "Agent", icon: Sparkles, shortcut: "I", needs: ["ai.chat"], content: lazy(() => import("../agent/CanvasPanel")) },
];

/** On the right: the first that the user may have. */
export const INSPECTORS: Slot[] = [
  { id: "inspector", needs: ["site.content.edit", "site.style.edit", "site.structure.edit"], content: lazy(() => import("../inspector/Inspector")) },
];

/** At the end of the top bar, such as Publish. */
export const TOOLBAR: Slot[] = [
  { id: "documents", needs: ["pages.edit"], content: DocumentCommands },
  { id: "publish", needs: ["pages.publish"], content: PublishButton },
];

/** Beneath the canvas, such as the code view. Each draws nothing while it is closed. */
export const DRAWERS: Slot[] = [{ id: "code", needs: ["site.structure.edit", "site.style.edit"], content: CodeDrawer }];
