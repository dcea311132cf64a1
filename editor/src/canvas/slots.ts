// What is shown around the canvas. Each of these is drawn once the draft is here, and may call `useEditor`.

import { History, Layers as LayersIcon, type LucideIcon, Plus } from "lucide-react";
import { type ComponentType, lazy } from "react";

import type { Capability } from "../data";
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

/** On the left, in the order of their buttons. Each draws a `Panel`. */
export const PANELS: SidePanel[] = [
  { id: "insert", label: "Insert", icon: Plus, shortcut: "A", needs: ["site.structure.edit"], content: lazy(() => import("./insert/Insert")) },
  { id: "layers", label: "Layers", icon: LayersIcon, shortcut: "Z", needs: ["site.structure.edit", "site.style.edit"], content: Layers },
  { id: "activity", label: "Activity", icon: History, shortcut: "H", content: lazy(() => import("./activity/Activity")) },
];

/** On the right: the first that the user may have. */
export const INSPECTORS: Slot[] = [];

/** At the end of the top bar, such as Publish. */
export const TOOLBAR: Slot[] = [];

/** Beneath the canvas, such as the code view. Each draws nothing while it is closed. */
export const DRAWERS: Slot[] = [];
