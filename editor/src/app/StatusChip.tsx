// A document's status, in the same words and colours everywhere.

import type { DocumentStatus } from "../data";
import { Chip, type Tone } from "../kit";

const LOOKS: Record<DocumentStatus, [string, Tone]> = {
  draft: ["Draft", "neutral"],
  scheduled: ["Scheduled", "accent"],
  published: ["Published", "success"],
  changed: ["Changed", "warning"],
  deleted: ["Deleted", "danger"],
};

export function StatusChip({ status }: { status: DocumentStatus }) {
  const [label, tone] = LOOKS[status];
  return <Chip tone={tone} dot>{label}</Chip>;
}
