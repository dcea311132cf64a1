// A new field, or the options of one.

import { useState } from "react";

import { Checkbox, Field, FormDialog, Input, Notice, Select, Textarea, type Values } from "../../kit";
import { type Collection, type FieldDefinition, type FieldType, itemsOf, labelOf, nameOf } from "../collections";
import { nameFrom, TYPES } from "./types";

/** A change as `content_set_collection` takes it. */
export type FieldChange = { name: string } & Record<string, unknown>;

interface FieldDialogProps {
  field?: FieldDefinition;
  siblings: FieldDefinition[];
  collections: Collection[];
  onSave: (change: FieldChange) => Promise<unknown>;
  onClose: () => void;
}

export function FieldDialog({ siblings, collections, onSave, onClose, ...props }: FieldDialogProps) {
  // The form's own start, whatever others change while it is open.
  const [field] = useState(props.field);
  const [type, setType] = useState(field?.type ?? "text");
  const [label, setLabel] = useState(field ? labelOf(field) : "");
  const [typedName, setName] = useState(field?.name);
  const name = typedName ?? nameFrom(label);
  const { bounds } = TYPES[type];
  const kept = field?.type === type ? field : undefined;
  const [hasChoices, isReference] = [type === "select" || type === "multiSelect", type === "media" || type === "relation"];
  const initialDefault = typeof kept?.default === "object" && type === "json" ? JSON.stringify(kept.default) : itemsOf(kept?.default).join(", ");

  async function save(values: Values) {
    if (name !== field?.name && siblings.some((other) => other.name === name)) throw new Error(`There is a field “${name}” already. Choose another identifier.`);
    const choices = values("choices").split("\n").map((choice) => choice.trim()).filter(Boolean);
    const options: Record<string, unknown> = {
      label: label === labelOf({ name }) ? "" : label,
      choices: choices.length > 0 && choices,
      ...Object.fromEntries(["required", "private", "many"].map((flag) => [flag, Boolean(values(flag))])),
      ...Object.fromEntries(["min", "max", "currency", "routeBase", "target"].map((option) => [option, values(option)])),
      ...(values("default") !== initialDefault && { default: values("default") }),
    };
    // Only what the user changed is sent, so that it overwrites nothing else.
    const before: Record<string, unknown> = { ...(kept ?? { label: field?.label, required: field?.required, private: field?.private }) };
    const changed = Object.entries(options).filter(([option, value]) => JSON.stringify(value || null) !== JSON.stringify(before[option] ?? null) || option === "default");
    const unset = changed.filter(([, value]) => !value).map(([option]) => option);
    const renamed = field && name !== field.name ? { renameTo: name } : {};
    await onSave({ name: field?.name ?? name, type: kept ? undefined : type, ...renamed, ...Object.fromEntries(changed.filter(([, value]) => value)), unset });
  }

  return (
    <FormDialog size="md" title={field ? `Edit “${labelOf(field)}”` : "New field"} submitLabel={field ? "Save" : "Add field"} action={save} onClose={onClose}>
      <div className="columns">
        <Field label="Label"><Input required value={label} onChange={({ target }) => setLabel(target.value)} /></Field>
        <Field label="Identifier"><Input className="mono" required value={name} onChange={({ target }) => setName(target.value)} /></Field>
      </div>
      <fieldset>
        <legend className="field-label">Type</legend>
        <div className="type-grid">
          {Object.entries(TYPES).map(([value, { label: title, icon: Icon }]) => (
            <label key={value}>
              <input type="radio" name="type" checked={value === type} onChange={() => setType(value as FieldType)} />
              <Icon aria-hidden />
              {title}
            </label>
          ))}
        </div>
      </fieldset>
      {field && !kept && <Notice tone="warning">Values are converted where they can be, and otherwise read as empty. Change the type back and they return.</Notice>}
      <div key={type} className="stack">
        {hasChoices && (
          <Field label="Choices" hint={type === "select" ? "One on each line." : "One on each line. Without any, writers add their own."}>
            <Textarea name="choices" required={type === "select"} defaultValue={field?.choices?.join("\n")} />
          </Field>
        )}
        <div className="columns field-options">
          {type === "relation" && (
            <Field label="Points to">
              <Select name="target" defaultValue={kept?.target}>{collections.map((collection) => <option key={collection.id} value={collection.slug}>{nameOf(collection)}</option>)}</Select>
            </Field>
          )}
          {type === "money" && <Field label="Currency"><Input name="currency" required maxLength={3} defaultValue={kept?.currency ?? "USD"} /></Field>}
          {hasChoices && <Field label="Pages for each, under"><Input name="routeBase" className="mono" placeholder="/blog/tag" defaultValue={field?.routeBase} /></Field>}
          {bounds && <Field label={`Minimum ${bounds}`}><Input name="min" type={type === "date" ? "date" : "text"} defaultValue={kept?.min} /></Field>}
          {bounds && <Field label={`Maximum ${bounds}`}><Input name="max" type={type === "date" ? "date" : "text"} defaultValue={kept?.max} /></Field>}
          {type === "boolean" && <Field label="Starts as"><Select name="default" defaultValue={initialDefault}><option value="">Not set</option><option value="true">Yes</option><option value="false">No</option></Select></Field>}
          {isReference && <input type="hidden" name="default" value={initialDefault} />}
          {type !== "boolean" && type !== "repeater" && !isReference && <Field label="Starts as"><Input name="default" defaultValue={initialDefault} /></Field>}
        </div>
        {isReference && <Checkbox name="many" label="Allow several" defaultChecked={kept?.many} />}
      </div>
      <div className="columns">
        <Checkbox name="required" label="Required" hint="Needed to publish." defaultChecked={field?.required} />
        <Checkbox name="private" label="Private" hint="Hidden from the public." defaultChecked={field?.private} />
      </div>
    </FormDialog>
  );
}
