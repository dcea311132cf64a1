// Choosing the capabilities of a role or a connector, and showing those that one holds.

import "./capabilities.css";

import { type Capability, useCan } from "../data";
import { CAPABILITY_WORDS } from "../data/wording";
import { Checkbox, Chip } from "../kit";

const ALL = Object.keys(CAPABILITY_WORDS) as Capability[];
const grouped = (capabilities: Capability[]) => [...Map.groupBy(capabilities, (capability) => CAPABILITY_WORDS[capability][0])];

interface PickerProps {
  value: readonly string[];
  onChange: (capabilities: string[]) => void;
  without?: Capability;
}

/** It offers only what the user holds, since no one can grant more. */
export function CapabilityPicker({ value, onChange, without }: PickerProps) {
  const can = useCan();
  return (
    <div className="capability-groups">
      {grouped(ALL.filter((capability) => can(capability) && capability !== without)).map(([group, members]) => (
        <fieldset key={group}>
          <legend>{group}</legend>
          {members.map((capability) => (
            <Checkbox
              key={capability}
              label={<span title={capability}>{CAPABILITY_WORDS[capability][1]}</span>}
              checked={value.includes(capability)}
              onChange={({ target }) => onChange(target.checked ? [...value, capability] : value.filter((held) => held !== capability))}
            />
          ))}
        </fieldset>
      ))}
    </div>
  );
}

export function CapabilityList({ capabilities }: { capabilities: readonly string[] }) {
  return (
    <dl className="facts">
      {grouped(ALL.filter((capability) => capabilities.includes(capability))).map(([group, members]) => (
        <div key={group}>
          <dt>{group}</dt>
          <dd className="capability-chips">{members.map((capability) => <Chip key={capability}>{CAPABILITY_WORDS[capability][1]}</Chip>)}</dd>
        </div>
      ))}
    </dl>
  );
}
