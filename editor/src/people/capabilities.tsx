// Capabilities in plain words: to choose them for a role or a connector, and to show what one holds.

import "./capabilities.css";

import { type Capability, useCan } from "../data";
import { Checkbox, Chip } from "../kit";

const WORDS: Record<Capability, [group: string, label: string]> = {
  "site.read": ["Site", "See pages and drafts"],
  "site.content.edit": ["Site", "Edit text, links and images"],
  "site.structure.edit": ["Site", "Change the layout"],
  "site.style.edit": ["Site", "Change styles"],
  "site.code.edit": ["Site", "Add scripts"],
  "pages.edit": ["Site", "Add and delete pages"],
  "pages.publish": ["Site", "Publish pages"],
  "content.read": ["Content", "See entries"],
  "content.create": ["Content", "Add entries"],
  "content.edit.own": ["Content", "Edit own entries"],
  "content.edit.any": ["Content", "Edit any entry"],
  "content.publish.own": ["Content", "Publish own entries"],
  "content.publish.any": ["Content", "Publish any entry"],
  "content.manage": ["Content", "Change collections"],
  "media.read": ["Media and records", "See media"],
  "media.write": ["Media and records", "Upload media"],
  "media.delete": ["Media and records", "Delete media"],
  "records.read": ["Media and records", "See form submissions"],
  "records.manage": ["Media and records", "Manage form submissions"],
  "commerce.read": ["Media and records", "See orders"],
  "commerce.manage": ["Media and records", "Manage the shop"],
  "settings.read": ["Administration", "See settings"],
  "settings.write": ["Administration", "Change settings"],
  "analytics.read": ["Administration", "See analytics"],
  "integrations.manage": ["Administration", "Manage integrations"],
  "plugins.manage": ["Administration", "Manage plugins"],
  "users.manage": ["Administration", "Manage people"],
  "audit.read": ["The log", "Read the audit log"],
  "audit.erase": ["The log", "Erase from history"],
  "ai.chat": ["AI", "Chat with the agent"],
  "ai.tools.write": ["AI", "Make changes through AI"],
  "ai.providers.manage": ["AI", "Manage connectors"],
};

const ALL = Object.keys(WORDS) as Capability[];
const grouped = (capabilities: Capability[]) => [...Map.groupBy(capabilities, (capability) => WORDS[capability][0])];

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
              label={<span title={capability}>{WORDS[capability][1]}</span>}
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
          <dd className="capability-chips">{members.map((capability) => <Chip key={capability}>{WORDS[capability][1]}</Chip>)}</dd>
        </div>
      ))}
    </dl>
  );
}
