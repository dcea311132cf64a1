// Whether a plugin runs, in a word.

import type { ToolOutput } from "../data";
import { Chip, type Tone } from "../kit";

export type Plugin = ToolOutput<"plugin_list">["plugins"][number];

const STATUSES: Record<Plugin["status"], [string, Tone]> = {
  enabled: ["Enabled", "success"],
  needsSettings: ["Needs settings", "warning"],
  suspended: ["Suspended", "warning"],
  disabled: ["Disabled", "neutral"],
  stopped: ["Stopped", "danger"],
};

export function PluginStatus({ status }: Pick<Plugin, "status">) {
  const [label, tone] = STATUSES[status];
  return <Chip dot tone={tone}>{label}</Chip>;
}
