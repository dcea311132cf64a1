// Creating a connector, from a preset or from single capabilities.

import { command, type ToolOutput } from "../data";
import { Field, FormDialog, Input, Select, type Values } from "../kit";
import { ProposeSwitch, useGrantPicker } from "./GrantPicker";
import type { Preset } from "./grants";

interface NewConnectorProps {
  presets: Preset[];
  onCreated: (created: ToolOutput<"connector_create">) => void;
  onClose: () => void;
}

export function NewConnector({ presets, onCreated, onClose }: NewConnectorProps) {
  const { grant, picker } = useGrantPicker(presets);

  async function create(value: Values) {
    const expiry = value("days") ? { days: Number(value("days")) } : { noExpiry: true };
    onCreated(await command("connector_create", { label: value("label"), ...grant, ...expiry, rate: Number(value("rate")), propose: !!value("propose") }));
  }

  return (
    <FormDialog size="md" title="New connector" submitLabel="Create connector" action={create} onClose={onClose}>
      <Field label="Name" hint="Its work is shown under this name."><Input name="label" placeholder="Claude Code" maxLength={100} required autoComplete="off" /></Field>
      {picker}
      <div className="columns">
        <Field label="Expires">
          <Select name="days" defaultValue="90">
            {[1, 7, 30, 90, 365].map((days) => <option key={days} value={days}>{days === 1 ? "Tomorrow" : `In ${days} days`}</option>)}
            <option value="">Never</option>
          </Select>
        </Field>
        <Field label="Calls a minute (0 for no limit)"><Input name="rate" type="number" min={0} defaultValue={1200} required /></Field>
      </div>
      <ProposeSwitch />
    </FormDialog>
  );
}
