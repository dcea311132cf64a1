// The palette's commands for the site's documents, while the editor is open.

import { Plus } from "lucide-react";
import { lazy, useState } from "react";

import { useCommands } from "../app";
import type { MarkupKind } from "../pages/dialogs";

const NewPage = lazy(() => import("../pages/dialogs").then(({ NewPage }) => ({ default: NewPage })));

export function DocumentCommands() {
  const [kind, setKind] = useState<MarkupKind>();
  useCommands((["page", "template", "component"] as const).map((kind) => ({ group: "Site", label: `New ${kind}`, icon: Plus, run: () => setKind(kind) })));
  return kind && <NewPage kind={kind} onClose={() => setKind(undefined)} />;
}
