import { CloudCheck, CloudOff } from "lucide-react";

import { useSaveStatus } from "../data";
import { Spinner } from "../kit";

const LOOKS = {
  saved: { label: "Saved", icon: <CloudCheck aria-hidden />, title: "All changes are saved" },
  saving: { label: "Saving", icon: <Spinner />, title: undefined },
  offline: { label: "Offline", icon: <CloudOff aria-hidden />, title: "Edits are kept on this device, and saved when Daybook can be reached" },
};

/** `isHolding` says that the view has typing that it has not sent yet. */
export function SaveStatus({ isHolding }: { isHolding?: boolean }) {
  const sent = useSaveStatus();
  const status = isHolding && sent === "saved" ? "saving" : sent;
  const { label, icon, title } = LOOKS[status];
  return (
    // Only going offline is announced; a screen reader would otherwise speak at every word typed.
    <span className="save-status" data-status={status} role="status" aria-live={status === "offline" ? "polite" : "off"} title={title}>
      {icon}
      {label}
    </span>
  );
}
