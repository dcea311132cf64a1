// A fitting input for every type of field.

import { Lock } from "lucide-react";
import type { ReactNode } from "react";

import { capitalized, Field, Input, instantOf, localTimeOf, Select, Switch, TIME_ZONE } from "../../kit";
import { type FieldDefinition, isLong, itemsOf, labelOf } from "../collections";
import { useDraft, useValue } from "../entry/draft";
import { RelationInput, TagsInput } from "./choices";
import { MediaInput } from "./MediaInput";
import { Repeater } from "./Repeater";
import { HtmlBox, JsonText, MarkdownBox, PlainText } from "./text";

/** `within` is the path of a row, with its last dot. */
export function Fields({ fields, within = "" }: { fields: FieldDefinition[]; within?: string }) {
  return (
    <div className="entry-fields">
      {fields.map((field) => (
        <div key={field.name} data-wide={isLong(field) || field.many || field.type === "multiSelect" || undefined}>
          <FieldInput field={field} path={within + field.name} />
        </div>
      ))}
    </div>
  );
}

function limitsOf({ type, min, max }: FieldDefinition, text: string): string | undefined {
  const counts = ["text", "longText", "markdown", "html"].includes(type);
  const range = min && max ? `${min} to ${max}` : min ? `at least ${min}` : max && `at most ${max}`;
  if (!range) return type === "dateTime" ? `${TIME_ZONE} time` : undefined;
  return counts ? `${Array.from(text).length} characters; ${range}` : capitalized(range);
}

interface FieldInputProps {
  field: FieldDefinition;
  path: string;
  hint?: ReactNode;
  placeholder?: string;
  isTidied?: boolean;
}

export function FieldInput({ field, path, hint, ...plain }: FieldInputProps) {
  const { collection } = useDraft();
  const { value, text, set, leave, error, readOnly, isFixedPrice } = useValue(path);
  const name = labelOf(field);
  const label = <>{name}{field.required && <span className="field-mark">Required</span>}{field.private && <span className="field-mark" title="Hidden from the public"><Lock role="img" aria-label="Private" /></span>}</>;
  const note = isFixedPrice ? "Set by those who manage the shop." : (hint ?? limitsOf(field, text));
  const labelled = (input: ReactNode) => <Field label={label} hint={note} error={error}>{input}</Field>;
  const grouped = (input: ReactNode) => (
    <div className="field" role="group" aria-label={name}>
      <span className="field-label">{label}</span>
      {input}
      {(error ?? note) && <p className={error ? "field-error" : "field-hint"}>{error ?? note}</p>}
    </div>
  );
  const choices = { field, items: itemsOf(value), readOnly };

  switch (field.type) {
    case "text":
    case "longText":
      return labelled(<PlainText path={path} isLong={field.type === "longText"} {...plain} />);
    case "url":
    case "email":
      return labelled(<PlainText path={path} isLong={false} isTidied inputMode={field.type} placeholder={field.type === "url" ? "https://" : undefined} />);
    case "number":
    case "money":
      // A number input would round what it cannot hold.
      return labelled(<div className="amount" data-unit={field.currency}><PlainText path={path} isLong={false} isTidied inputMode="decimal" /></div>);
    case "date":
      return labelled(<PlainText path={path} isLong={false} isTidied type="date" />);
    case "dateTime":
      return labelled(
        <Input
          type="datetime-local"
          readOnly={readOnly}
          value={/[Z+]|T.*-/.test(text) ? localTimeOf(text) : text}
          onBlur={leave}
          onChange={({ target }) => set(target.value, { isPinned: true, fields: { [path]: instantOf(target.value) ?? null } })}
        />,
      );
    case "boolean":
      return <div className="field switch-field"><Switch label={label} hint={error} disabled={readOnly} checked={value === true} onChange={({ target }) => set(target.checked)} /></div>;
    case "select":
      return labelled(
        <Select disabled={readOnly} value={text} onChange={({ target }) => set(target.value || null)}>
          <option value="">None</option>
          {[...new Set([...(field.choices ?? []), ...choices.items])].map((choice) => <option key={choice}>{choice}</option>)}
        </Select>,
      );
    case "multiSelect":
      return labelled(<TagsInput {...choices} collection={path === field.name ? collection.slug : undefined} onChange={set} />);
    case "relation":
      return labelled(<RelationInput {...choices} onChange={(ids) => set(field.many ? ids : (ids[0] ?? null))} />);
    case "json":
      return labelled(<JsonText path={path} />);
    case "markdown":
      return grouped(<MarkdownBox path={path} label={name} />);
    case "html":
      return grouped(<HtmlBox path={path} label={name} />);
    case "media":
      return grouped(<MediaInput field={field} path={path} />);
    case "repeater":
      return grouped(<Repeater field={field} path={path}>{(row) => <Fields fields={field.fields ?? []} within={row} />}</Repeater>);
  }
}
