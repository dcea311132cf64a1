// History: every change, who made it, and the way back.

import "./history.css";

import { BookmarkPlus } from "lucide-react";
import { useState } from "react";
import { useParams } from "wouter";

import { Screen, useCommands } from "../app";
import { command, flush } from "../data";
import { Button, Field, FormDialog, Input, LinkTabs, toast } from "../kit";
import { Changes } from "./Changes";
import { useCanEdit } from "./offers";
import { Snapshots } from "./Snapshots";
import { type Reversal, TakeBack } from "./TakeBack";

const TABS = [{ href: "/history", label: "Timeline" }, { href: "/history/snapshots", label: "Snapshots" }];

export default function HistoryScreen() {
  const View = useParams().view === "snapshots" ? Snapshots : Changes;
  const [reversal, setReversal] = useState<Reversal>();
  const [isNaming, setNaming] = useState(false);
  const canEdit = useCanEdit();
  useCommands([canEdit && { label: "Name a snapshot", icon: BookmarkPlus, run: () => setNaming(true) }]);

  async function name(name: string) {
    await flush();
    await command("create_snapshot", { name });
    toast("Snapshot saved");
  }

  return (
    <Screen title="History" width="full" actions={canEdit && <Button icon={BookmarkPlus} onClick={() => setNaming(true)}>Name a snapshot</Button>}>
      <View tabs={<LinkTabs label="History" tabs={TABS} />} onTakeBack={setReversal} />
      {reversal && <TakeBack reversal={reversal} onClose={() => setReversal(undefined)} />}
      {isNaming && (
        <FormDialog title="Name a snapshot" description="A name for the site as it is now, to find and restore it later." submitLabel="Save snapshot" action={(values) => name(values("name"))} onClose={() => setNaming(false)}>
          <Field label="Name"><Input name="name" required maxLength={100} placeholder="Before the redesign" autoComplete="off" /></Field>
        </FormDialog>
      )}
    </Screen>
  );
}
