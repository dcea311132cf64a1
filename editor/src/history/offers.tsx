// The buttons and menu items that lead to a revert or a restore. One that the user's role would be refused is locked.

import { Lock, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

import { type Capability, isRefusal, noFrame, useCan, useRead, useSession } from "../data";
import { Button, MenuItem, messageOf } from "../kit";
import { carryOut, type Reversal } from "./TakeBack";

const EDITING: Capability[] = ["site.content.edit", "site.structure.edit", "site.style.edit", "site.code.edit", "pages.edit", "content.edit.own", "content.edit.any", "content.manage", "media.write", "media.delete", "settings.write", "commerce.manage"];

/** Whether the user can change anything at all. The server checks each change. */
export function useCanEdit(): boolean {
  return useCan()(...EDITING);
}

/** The rights that a reversal takes depend on what it changes, so the server is asked, unless the user has them all. */
function useVerdict({ revert, restore }: Reversal, isWanted: boolean): { isAllowed: boolean; refusal?: string } {
  const [can, { capabilities }] = [useCan(), useSession()];
  const plan = revert ? { revert: { ...revert, skipConflicts: true } } : { restore };
  const holdsAll = EDITING.every((capability) => can(capability));
  const key = isWanted && !holdsAll ? `verdict ${JSON.stringify(plan)} ${capabilities.join()}` : null;
  const { data, error } = useRead(key, () => carryOut(plan, { dryRun: true }), { on: noFrame });
  if (isRefusal(error, "capability")) return { isAllowed: false, refusal: messageOf(error) };
  return { isAllowed: isWanted && (holdsAll || !!data || !!error) };
}

interface OfferProps {
  reversal: Reversal;
  icon: LucideIcon;
  disabled?: boolean;
  onChoose: (reversal: Reversal) => void;
  children: ReactNode;
}

export function TakeBackButton({ reversal, icon, disabled, onChoose, children }: OfferProps) {
  const canEdit = useCanEdit();
  const { isAllowed, refusal } = useVerdict(reversal, canEdit && !disabled);
  // A disabled button shows no title of its own.
  return canEdit && <span className="row" title={refusal}><Button icon={refusal ? Lock : icon} disabled={!isAllowed} onClick={() => onChoose(reversal)}>{children}</Button></span>;
}

export function TakeBackItem({ reversal, icon, onChoose, children }: Omit<OfferProps, "disabled">) {
  const canEdit = useCanEdit();
  const { isAllowed, refusal } = useVerdict(reversal, canEdit);
  return canEdit && <MenuItem icon={refusal ? Lock : icon} disabled={!isAllowed} onSelect={() => onChoose(reversal)}><span title={refusal}>{children}</span></MenuItem>;
}
