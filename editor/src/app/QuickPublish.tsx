// Publishing from a list. It names what would go live, and publishes nothing that changed after it was named.

import { useId } from "react";

import { ApiError, call, command, flush, type ToolInput, useRead } from "../data";
import { Chip, FormDialog, Glyph, Loaded, Notice, plural, toast } from "../kit";
import { KINDS, titleOf } from "./documents";

interface QuickPublishProps {
  what: Pick<ToolInput<"site_publish">, "documentIds" | "all">;
  onClose: () => void;
}

export function QuickPublish({ what, onClose }: QuickPublishProps) {
  const dryRun = () => flush().then(() => call("site_publish", { ...what, dryRun: true }));
  const plan = useRead(`publish ${useId()}`, dryRun, { on: () => false });

  async function publish() {
    if (!plan.data) throw plan.error ?? new Error("Wait for the list of changes, then publish.");
    try {
      const { publishedCount, warnings } = await command("site_publish", { ...what, baseSeq: plan.data.seq });
      toast(`Published ${plural(publishedCount, "change")}`, { description: warnings?.join(" ") });
    } catch (error) {
      if (error instanceof ApiError && error.code === "conflict") plan.refresh();
      throw error;
    }
  }

  return (
    <FormDialog title="Publish" description="Visitors see these changes at once." submitLabel="Publish now" action={publish} onClose={onClose}>
      <Loaded query={plan}>
        {({ published, publishedCount, leftCount, warnings }) => (
          <>
            <ul className="card list" aria-label="What goes live" tabIndex={published.length > 6 ? 0 : undefined}>
              {published.map((document) => (
                <li key={document.id}>
                  <Glyph icon={KINDS[document.kind].icon} />
                  <strong className="grow truncate">{titleOf(document)}</strong>
                  {document.note ? <Chip tone="warning">{document.note}</Chip> : <span className="faint">{KINDS[document.kind].label}</span>}
                </li>
              ))}
              {publishedCount > published.length && <li className="faint">And {publishedCount - published.length} more</li>}
              {publishedCount === 0 && <li className="faint">Nothing has changed.</li>}
            </ul>
            {warnings?.map((warning) => <Notice key={warning} tone="warning">{warning}</Notice>)}
            {leftCount > 0 && <p className="faint">This leaves {plural(leftCount, "other change")} unpublished.</p>}
          </>
        )}
      </Loaded>
    </FormDialog>
  );
}
