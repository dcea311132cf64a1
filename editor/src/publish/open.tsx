// Opens the Publish dialog over any screen.

import { Globe } from "lucide-react";
import { lazy, Suspense } from "react";

import { Boundary } from "../app/Boundary";
import { useCommands } from "../app/commands";
import { useCan } from "../data";
import { createStore, useStore } from "../kit/store";

export interface Wish {
  /** What starts out chosen. Without it, everything but entries and what is scheduled or was taken offline. */
  documentIds?: string[];
  /** Also the changed stylesheets, templates, components and menus that they use. */
  withUsed?: boolean;
}

const PublishDialog = lazy(() => import("./PublishDialog"));
const wish = createStore<Wish | undefined>(undefined);

export const openPublish = (documentIds?: string[], withUsed = false) => wish.set({ documentIds, withUsed });

export function Publishing() {
  const open = useStore(wish);
  useCommands([useCan()("pages.publish") && { group: "Site", label: "Publish changes", icon: Globe, run: () => openPublish() }]);
  return open && <Boundary><Suspense><PublishDialog wish={open} onClose={() => wish.set(undefined)} /></Suspense></Boundary>;
}
