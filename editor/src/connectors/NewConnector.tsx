// Creating a connector, from a preset or from single capabilities.

import { useState } from "react";

import { command, type ToolOutput, useSession } from "../data";
import { Field, FormDialog, Input, RadioCards, Select, Switch, type Values } from "../kit";
import { CapabilityPicker } from "../people/capabilities";
import { type Preset, wordsFor } from "./grants";

const CUSTOM = "custom";

interface NewConnectorProps {
  presets: Preset[];
  onCreated: (created: ToolOutput<"connector_create">) => void;
  onClose: () => void;
}

export function NewConnector({ presets, onCreated, onClose }: NewConnectorProps) {
  const held: string[] = useSession().capabilities;
  const grantable = presets.filter(({ capabilities }) => capabilities.every((capability) => held.includes(capability)));
  const [preset, setPreset] = useState(grantable[0]?.name ?? CUSTOM);
  const [capabilities, setCapabilities] = useState(grantable[0]?.capabilities ?? []);
  const options = [...grantable.map((preset) => ({ value: preset.name, ...wordsFor(preset) })), { value: CUSTOM, label: "Custom", hint: "Choose single capabilities" }];

  function choose(name: string) {
    setPreset(name);
    setCapabilities(presets.find((preset) => preset.name === name)?.capabilities ?? capabilities);
  }

  async function create(value: Values) {
    const grant = preset === CUSTOM ? { capabilities } : { preset };
    const expiry = value("days") ? { days: Number(value("days")) } : { noExpiry: true };
    onCreated(await command("connector_create", { label: value("label"), ...grant, ...expiry, rate: Number(value("rate")), propose: !!value("propose") }));
  }

  return (
    <FormDialog size="md" title="New connector" submitLabel="Create connector" action={create} onClose={onClose}>
      <Field label="Name" hint="Its work is shown under this name."><Input name="label" placeholder="Claude Code" maxLength={100} required autoComplete="off" /></Field>
      <RadioCards label="Access" options={options} value={preset} onChange={choose} />
      {preset === CUSTOM && <CapabilityPicker value={capabilities} onChange={setCapabilities} without="ai.providers.manage" />}
      {preset === CUSTOM && !capabilities.includes("ai.tools.write") && <p className="faint small">Without “Make changes through AI” it can only read.</p>}
      <div className="columns">
        <Field label="Expires">
          <Select name="days" defaultValue="90">
            {[1, 7, 30, 90, 365].map((days) => <option key={days} value={days}>{days === 1 ? "Tomorrow" : `In ${days} days`}</option>)}
            <option value="">Never</option>
          </Select>
        </Field>
        <Field label="Calls a minute (0 for no limit)"><Input name="rate" type="number" min={0} defaultValue={1200} required /></Field>
      </div>
      <Switch name="propose" label={<strong>Propose mode</strong>} hint="Its edits wait in Review until a person accepts them." />
    </FormDialog>
  );
}
