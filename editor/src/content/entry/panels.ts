// The panels that can open beside the text. Each gets a button in the top bar and a command in the palette.

import { type LucideIcon, PanelRight, Sparkles } from "lucide-react";
import { type ComponentType, lazy } from "react";

import type { Capability } from "../../data";
import { Details } from "./Details";

interface SidePanel {
  label: string;
  icon: LucideIcon;
  needs?: Capability;
  /** It may be lazy. */
  Panel: ComponentType<{ documentId: string }>;
}

export const SIDE_PANELS: SidePanel[] = [
  { label: "Details", icon: PanelRight, Panel: Details },
  { label: "Agent", icon: Sparkles, needs: "ai.chat", Panel: lazy(() => import("../../agent/EntryPanel")) },
];
