// What can be done to a page, a template or a component in a list.

import { ArrowUpRight, Copy, EyeOff, Globe, History, Languages, Pencil, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";

import { type DocumentRow, titleOf } from "../app/documents";
import { command, useCan, useSession } from "../data";
import { MenuItem, MenuSeparator, RowMenu, toast, toastError } from "../kit";
import { openPublish } from "../publish/open";
import { DeletePage, RenamePage, TranslatePage, UnpublishPage } from "./dialogs";

export function PageMenu({ page, baseSeq, setDialog }: { page: DocumentRow; baseSeq?: number; setDialog: (dialog: ReactNode) => void }) {
  const { site } = useSession();
  const can = useCan();
  const [, navigate] = useLocation();
  const { id, status, livePath } = page;
  const props = { page, baseSeq, onClose: () => setDialog(undefined) };
  const isLive = ["published", "changed", "deleted"].includes(status);
  const [canEdit, canPublish] = [can("pages.edit") && status !== "deleted", can("pages.publish")];
  const duplicate = () => command("site_duplicate_page", { pageId: id }).then(() => toast(`Duplicated “${titleOf(page)}”`), toastError);
  if (!livePath && !canEdit && !canPublish) return null;
  return (
    <RowMenu label={`Actions for ${titleOf(page)}`}>
      {livePath && <MenuItem icon={ArrowUpRight} onSelect={() => window.open(site.url + livePath, "_blank", "noreferrer")}>View live</MenuItem>}
      {canEdit && <MenuItem icon={Pencil} onSelect={() => setDialog(<RenamePage {...props} />)}>Rename…</MenuItem>}
      {canEdit && <MenuItem icon={Copy} onSelect={() => void duplicate()}>Duplicate</MenuItem>}
      {canEdit && <MenuItem icon={Languages} onSelect={() => setDialog(<TranslatePage {...props} />)}>Translate…</MenuItem>}
      <MenuItem icon={History} onSelect={() => navigate(`/history?document=${id}`)}>History</MenuItem>
      {canPublish && status !== "published" && (
        <MenuItem icon={Globe} onSelect={() => openPublish([id])}>Publish…</MenuItem>
      )}
      {canPublish && status !== "draft" && <MenuItem icon={EyeOff} onSelect={() => setDialog(<UnpublishPage {...props} />)}>Unpublish…</MenuItem>}
      {canEdit && (canPublish || !isLive) && (
        <>
          <MenuSeparator />
          <MenuItem danger icon={Trash2} onSelect={() => setDialog(<DeletePage {...props} />)}>Delete…</MenuItem>
        </>
      )}
    </RowMenu>
  );
}
