// The entries that were last deleted from a collection, each of which can come back as a draft.

import { ArchiveRestore } from "lucide-react";

import { command, type Frame, useQuery } from "../../data";
import { Button, Dialog, Empty, Loaded, Time, toast, toastError } from "../../kit";
import { type Collection, titleOf } from "../collections";

const addsOrDrops = ({ documents }: Frame) => documents.some(({ kind, version, change }) => kind === "entry" && version === "draft" && change !== "edited");

export function bringBack(documentId: string) {
  command("restore_snapshot", { documentId }).then(() => toast("It is back, as a draft"), toastError);
}

export function DeletedEntries({ collection, onClose }: { collection: Collection; onClose: () => void }) {
  return (
    <Dialog size="md" title="Recently deleted" onClose={onClose}>
      <Loaded query={useQuery("content_list_deleted", { collection: collection.slug }, { on: addsOrDrops })}>
        {({ entries }) =>
          entries.length === 0 ? <Empty icon={ArchiveRestore} title="Nothing was deleted lately" /> : (
            <ul className="list card">
              {entries.map((entry) => (
                <li key={entry.id}>
                  <div className="grow">
                    <p className="truncate"><strong>{titleOf(entry)}</strong></p>
                    <p className="faint small truncate">{entry.actor.name}, <Time at={entry.at} /></p>
                  </div>
                  <Button size="sm" aria-label={`Bring back ${titleOf(entry)}`} onClick={() => bringBack(entry.id)}>Bring back</Button>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Dialog>
  );
}
