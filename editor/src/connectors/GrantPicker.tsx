// Choosing what a connector may do: a preset or single capabilities, and whether it only proposes.

import { useState } from "react";

import { useSession } from "../data";
import { RadioCards, Switch } from "../kit";
import { CapabilityPicker } from "../people/capabilities";
import { type Preset, wordsFor } from "./grants";

const CUSTOM = "custom";

/** Gives the grant as a tool takes it, and the controls that set it. Only what the user holds is offered. */
export function useGrantPicker(presets: Preset[]) {
  const held: string[] = useSession().capabilities;
  const grantable = presets.filter(({ capabilities }) => capabilities.every((capability) => held.includes(capability)));
  const [preset, setPreset] = useState(grantable[0]?.name ?? CUSTOM);
  const [capabilities, setCapabilities] = useState(grantable[0]?.capabilities ?? []);
  const options = [...grantable.map((preset) => ({ value: preset.name, ...wordsFor(preset) })), { value: CUSTOM, label: "Custom", hint: "Choose single capabilities" }];

  function choose(name: string) {
    setPreset(name);
    setCapabilities(presets.find((preset) => preset.name === name)?.capabilities ?? capabilities);
  }

  const picker = (
    <>
      <RadioCards label="Access" options={options} value={preset} onChange={choose} />
      {preset === CUSTOM && <CapabilityPicker value={capabilities} onChange={setCapabilities} without="ai.providers.manage" />}
      {preset === CUSTOM && !capabilities.includes("ai.tools.write") && <p className="faint small">Without “Make changes through AI” it can only read.</p>}
    </>
  );
  return { grant: preset === CUSTOM ? { capabilities } : { preset }, picker };
}

export function ProposeSwitch() {
  return <Switch name="propose" label={<strong>Propose mode</strong>} hint="Its edits wait in Proposals until a person accepts them." />;
}
