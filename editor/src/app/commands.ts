// What the palette offers besides navigation: the commands of whichever views are open.

import type { LucideIcon } from "lucide-react";
import { useEffect, useRef } from "react";

import { createStore } from "../kit/store";

export interface PaletteCommand {
  label: string;
  run: () => void;
  /** The heading that it is listed under. */
  group?: string;
  icon?: LucideIcon;
  /** Shown beside the label, and searched too. */
  detail?: string;
  /** Only shown; the view handles its own keys. */
  shortcut?: string;
}

export const paletteIsOpen = createStore(false);
export const openPalette = () => paletteIsOpen.set(true);

const sources = new Set<{ current: readonly (PaletteCommand | false | undefined)[] }>();

/** Offers these commands for as long as the component is shown. The list may be built anew at each render. */
export function useCommands(commands: readonly (PaletteCommand | false | undefined)[]) {
  const source = useRef(commands);
  useEffect(() => void (source.current = commands));
  useEffect(() => {
    sources.add(source);
    return () => void sources.delete(source);
  }, []);
}

export function offeredCommands(): PaletteCommand[] {
  return [...sources].flatMap(({ current }) => current.filter((command) => !!command));
}

addEventListener("keydown", (event) => {
  // A text editor that takes Ctrl+K for a link has prevented the default.
  if (event.defaultPrevented || event.key.toLowerCase() !== "k" || !(event.ctrlKey || event.metaKey) || event.shiftKey) return;
  event.preventDefault();
  paletteIsOpen.set(!paletteIsOpen.get());
});
