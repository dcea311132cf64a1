// Who gets a mail about each new submission and review.

import { Bell, BellOff } from "lucide-react";
import { useState } from "react";

import { command, touchesAccess, useCan, useQuery } from "../data";
import { Button, Field, FormDialog, Input, Notice, toast } from "../kit";

export function Notices() {
  const configured = useQuery("get_integration_settings", useCan()("integrations.manage") ? {} : null, { on: touchesAccess }).data?.configured;
  const [isOpen, setOpen] = useState(false);
  if (!configured) return null;

  async function save(notifyTo: string) {
    await command("update_integration_settings", notifyTo ? { notifyTo } : { unset: ["notifyTo"] });
    toast(notifyTo ? "Saved who gets notices" : "Notices are off");
  }

  const hint = `Put commas between several.${configured.notifyTo ? " These replace the saved ones, which are never shown. Save it empty to stop the notices." : ""}`;
  return (
    <>
      <Button icon={configured.notifyTo ? Bell : BellOff} onClick={() => setOpen(true)}>Notices</Button>
      {isOpen && (
        <FormDialog title="Notices by mail" description="One mail for each new submission and review." submitLabel="Save" action={(values) => save(values("to").trim())} onClose={() => setOpen(false)}>
          {!(configured.smtpHost && configured.mailFrom) && <Notice tone="warning">None goes out until a mail server is set up in the settings.</Notice>}
          <Field label="Email addresses" hint={hint}><Input name="to" type="email" multiple required={!configured.notifyTo} /></Field>
        </FormDialog>
      )}
    </>
  );
}
