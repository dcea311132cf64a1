// Deleting what a visitor sent, or erasing it from the log as well.

import { Eraser, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";

import { call, command, useCan } from "../data";
import { FormDialog, MenuItem, MenuSeparator, RowMenu, toast } from "../kit";

interface RemovalProps {
  id: string;
  what: "submission" | "review";
  onRemoved?: () => void;
  /** The menu's other items. */
  children?: ReactNode;
}

export function RecordMenu({ id, what, onRemoved, children }: RemovalProps) {
  const can = useCan();
  const [asked, setAsked] = useState<"Delete" | "Erase">();
  if (!can("records.manage")) return null;

  async function remove() {
    if (asked === "Erase") await call("audit_erase", { documentId: id });
    await command("content_delete_document", { documentId: id });
    toast(`${asked}d the ${what}`);
    onRemoved?.();
  }

  const consequence =
    asked === "Erase"
      ? "Its text is removed from the whole log, as a request to be forgotten needs. Backups, exports and mail that was sent keep it."
      : "It cannot be brought back. Its text stays in the log until it is erased.";
  return (
    <>
      <RowMenu label={`More for this ${what}`}>
        {children}
        {children && <MenuSeparator />}
        <MenuItem danger icon={Trash2} onSelect={() => setAsked("Delete")}>Delete</MenuItem>
        {can("audit.erase") && <MenuItem danger icon={Eraser} onSelect={() => setAsked("Erase")}>Erase for good</MenuItem>}
      </RowMenu>
      {asked && <FormDialog danger size="sm" title={`${asked} this ${what}?`} description={consequence} submitLabel={asked} action={remove} onClose={() => setAsked(undefined)} />}
    </>
  );
}
