// The open entry's draft as the site would show it, with a link to pass on.

import { ArrowUpRight, Eye, Monitor, Smartphone, X } from "lucide-react";
import { useState } from "react";

import { useCommands } from "../../app";
import { flush, touchesDocument, useCan, useQuery } from "../../data";
import { Button, CopyButton, LinkButton, Loaded, Modal, ModalTitle, Segmented, toastError } from "../../kit";
import { useDraft } from "./draft";

const WIDTHS = [{ value: "wide", label: "Wide", icon: Monitor }, { value: "phone", label: "Phone", icon: Smartphone }] as const;

export function Preview() {
  const { entry, collection } = useDraft();
  const [isOpen, setOpen] = useState(false);
  const isOffered = useCan()("site.read") && Boolean(entry.url) && !collection.records;
  const show = () => void flush().then(() => setOpen(true), toastError);
  useCommands([isOffered && { label: "Preview", icon: Eye, run: show }]);
  if (!isOffered) return null;
  return (
    <>
      <Button className="preview-button" variant="ghost" icon={Eye} aria-label="Preview" onClick={show}><span className="wide-only">Preview</span></Button>
      {isOpen && <PreviewDialog documentId={entry.id} onClose={() => setOpen(false)} />}
    </>
  );
}

function PreviewDialog({ documentId, onClose }: { documentId: string; onClose: () => void }) {
  const link = useQuery("site_preview_link", { documentId }, { on: touchesDocument(documentId) });
  const [width, setWidth] = useState<"wide" | "phone">("wide");
  return (
    <Modal className="dialog entry-preview" onClose={onClose}>
      <div className="row entry-preview-bar">
        <ModalTitle>Preview</ModalTitle>
        <span className="wide-only"><Segmented size="sm" label="Width" options={WIDTHS} value={width} onChange={setWidth} /></span>
        <span className="grow faint small">For a week, the link shows anyone the site's drafts.</span>
        {link.data && <CopyButton text={link.data.url} label="Copy the link" />}
        {link.data && <LinkButton external size="sm" icon={ArrowUpRight} href={link.data.url}>Open</LinkButton>}
        <Button className="icon-button" variant="ghost" size="sm" icon={X} aria-label="Close" onClick={onClose} />
      </div>
      <Loaded query={link}>{({ url, seq }) => <iframe key={seq} title="The entry on the site" sandbox="allow-scripts" data-width={width} src={url} />}</Loaded>
    </Modal>
  );
}
