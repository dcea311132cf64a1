// What else can be done with the open entry.

import { ArrowUpRight, Copy, Ellipsis, History, Trash2, Undo2 } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";

import { useCommands } from "../../app";
import { call, command, flush, undoOf } from "../../data";
import { Button, FormDialog, Menu, MenuItem, toast, toastError } from "../../kit";
import { titleOf, useRights } from "../collections";
import { bringBack } from "../list/DeletedEntries";
import { listAddress } from "../list/places";
import { useDraft } from "./draft";

export function EntryMenu() {
  const { entry, collection } = useDraft();
  const { id: documentId, status, url } = entry;
  const rights = useRights(collection, entry);
  const [, navigate] = useLocation();
  const [isConfirming, setConfirming] = useState(false);
  const isLive = status === "published" || status === "changed";
  const afterSaving = (action: () => Promise<unknown>) => () => void flush().then(action).catch(toastError);

  async function duplicate() {
    const copy = await call("content_duplicate_document", { documentId });
    navigate(`/content/${collection.slug}/${copy.documentId}`);
    toast("This is the copy");
  }
  async function discard() {
    const { seq } = await command("restore_snapshot", { documentId, snapshot: "live" });
    toast("The draft is as it was published", { action: undoOf(seq) });
  }
  async function remove() {
    await call("content_delete_document", { documentId });
    navigate(listAddress(collection.slug), { replace: true });
    toast(`Deleted “${titleOf(entry)}”`, { action: collection.records ? undefined : { label: "Undo", run: () => bringBack(documentId) } });
  }

  // Deleting a draft is undone in one click, so it needs no question.
  const isFinal = collection.records || status !== "draft";
  const actions = [
    isLive && url && { label: "View on the site", icon: ArrowUpRight, run: () => void open(url, "_blank", "noreferrer") },
    { label: "History", icon: History, run: () => navigate(`/history?document=${documentId}`) },
    rights.create && rights.price && { label: "Duplicate", icon: Copy, run: afterSaving(duplicate) },
    rights.edit && status === "changed" && !collection.records && { label: "Discard unpublished changes", icon: Undo2, run: afterSaving(discard) },
    rights.edit && (status === "draft" || rights.publish) && { label: "Delete", icon: Trash2, run: isFinal ? () => setConfirming(true) : afterSaving(remove) },
  ].filter((action) => !!action);
  useCommands(actions);

  return (
    <>
      <Menu trigger={<Button className="icon-button" variant="ghost" icon={Ellipsis} aria-label="More actions" />}>
        {actions.map(({ label, icon, run }) => <MenuItem key={label} icon={icon} danger={icon === Trash2} onSelect={run}>{label}</MenuItem>)}
      </Menu>
      {isConfirming && (
        <FormDialog
          danger
          title={`Delete “${titleOf(entry)}”?`}
          description={collection.records ? "A record cannot be brought back." : "It leaves the live site too. You can bring it back as a draft."}
          submitLabel="Delete"
          action={() => flush().then(remove)}
          onClose={() => setConfirming(false)}
        />
      )}
    </>
  );
}
