// Narrowing a list of events, and going through its pages.

import { X } from "lucide-react";
import { useState } from "react";

import { Button, Select } from "../kit";

export const PAGE_EVENTS = 200;

export function FilterChip({ label, onClear }: { label: string; onClear: () => void }) {
  return <Button size="sm" className="filter-chip" aria-label={`Remove filter: ${label}`} onClick={onClear}><span className="truncate">{label}</span><X aria-hidden /></Button>;
}

interface FilterSelectProps {
  label: string;
  /** The choice that does not filter. */
  any: string;
  /** Values with their labels. Those given earlier stay on offer, since filtering hides the events that named them. */
  options: readonly (readonly [string, string])[];
  value: string | undefined;
  onChange: (value: string) => void;
}

export function FilterSelect({ label, any, options, value = "", onChange }: FilterSelectProps) {
  const [known, setKnown] = useState(new Map<string, string>());
  const offered = new Map([...known, ...options]);
  if (offered.size > known.size) setKnown(offered);
  return (
    <Select aria-label={label} value={value} onChange={({ target }) => onChange(target.value)}>
      <option value="">{any}</option>
      {value && !offered.has(value) && <option value={value}>{value}</option>}
      {[...offered].sort(([, a], [, b]) => a.localeCompare(b)).map(([value, label]) => <option key={value} value={value}>{label}</option>)}
    </Select>
  );
}

interface ActorSelectProps extends Pick<FilterSelectProps, "any" | "options"> {
  connectorId?: string;
  userId?: string;
  onChange: (chosen: { connector?: string; user?: string }) => void;
}

/** Its options' values are `connector:ID` and `user:ID`. */
export function ActorSelect({ connectorId, userId, onChange, ...rest }: ActorSelectProps) {
  const value = connectorId ? `connector:${connectorId}` : userId && `user:${userId}`;
  return <FilterSelect label="Who" {...rest} value={value} onChange={(value) => onChange({ connector: value.split("connector:")[1], user: value.split("user:")[1] })} />;
}

export function Pager({ cursor, next, onChange }: { cursor?: string; next?: string | null; onChange: (cursor?: string) => void }) {
  if (!cursor && !next) return null;
  return (
    <div className="pager">
      {cursor && <Button size="sm" onClick={() => onChange()}>Back to the newest</Button>}
      {next && <Button size="sm" onClick={() => onChange(next)}>Older</Button>}
    </div>
  );
}
