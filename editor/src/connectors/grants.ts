// A connector's grant, by the name of its preset where it is one.

import type { ToolOutput } from "../data";
import { plural } from "../kit";

export type Listing = ToolOutput<"connector_list">;
export type Connector = Listing["connectors"][number];
export type Preset = Listing["presets"][number];

const WORDS: Record<string, { label: string; hint: string }> = {
  "read-only": { label: "Read only", hint: "Reads pages, entries and media" },
  author: { label: "Author", hint: "Writes text and entries, as drafts" },
  designer: { label: "Designer", hint: "Builds, styles and publishes pages" },
  full: { label: "Full", hint: "Also scripts, settings and orders" },
};

export const wordsFor = ({ name }: Preset) => WORDS[name] ?? { label: name, hint: "" };

export function grantOf({ capabilities }: Connector, presets: Preset[]): string {
  const preset = presets.find((preset) => preset.capabilities.join() === capabilities.join());
  return preset ? wordsFor(preset).label : plural(capabilities.length, "capability", "capabilities");
}
