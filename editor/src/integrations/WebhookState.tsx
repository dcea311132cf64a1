// A webhook's name and state, as the list and its own screen show them.

import type { ToolOutput } from "../data";
import { Chip, type Tone } from "../kit";

export type Webhook = ToolOutput<"webhook_list">["webhooks"][number];

export const nameOf = ({ label, host }: Webhook) => label || host;

function stateOf({ off, orphaned, waiting }: Webhook): [string, Tone] {
  if (off === "byHand") return ["Off", "neutral"];
  if (off || orphaned) return ["Stopped", "danger"];
  return waiting > 0 ? ["Retrying", "warning"] : ["On", "success"];
}

export function WebhookState({ webhook }: { webhook: Webhook }) {
  const [label, tone] = stateOf(webhook);
  return <Chip dot tone={tone}>{label}</Chip>;
}

export function whyStopped({ off, orphaned, owner }: Webhook): string | undefined {
  if (orphaned) return `${owner} set this up and may no longer manage integrations. Switch it on to send with your own rights.`;
  if (off === "gone") return "The endpoint answered 410 Gone, so Daybook stopped sending.";
  if (off === "failing") return "Nothing got through for three days, so Daybook stopped sending.";
  return undefined;
}
