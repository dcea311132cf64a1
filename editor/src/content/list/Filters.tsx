// Conditions on a list's fields: those in force, and a form that adds one.

import { ListFilter, X } from "lucide-react";
import { useState } from "react";

import { useQuery } from "../../data";
import { Button, Field, Input, Popover, Select } from "../../kit";
import { type Collection, type FieldDefinition, labelOf, titleField, titleOf } from "../collections";
import { RelationInput } from "../fields/choices";
import { type Condition, spell } from "./view";

const BUILT_IN: FieldDefinition[] = [
  { name: "publishedAt", label: "Published", type: "dateTime" },
  { name: "updatedAt", label: "Edited", type: "dateTime" },
  { name: "createdAt", label: "Created", type: "dateTime" },
  { name: "locale", label: "Language", type: "text" },
];

function operatorsOf({ type, many }: FieldDefinition): Record<string, string> {
  if (type === "number" || type === "money") return { eq: "is", gte: "is at least", lte: "is at most", ne: "is not" };
  if (type === "date" || type === "dateTime") return { gte: "is from", lte: "is until", eq: "is on" };
  if (type === "multiSelect" || many) return { contains: "has" };
  if (type === "select" || type === "relation" || type === "boolean") return { eq: "is", ne: "is not" };
  return type === "longText" || type === "markdown" || type === "html" ? { contains: "contains" } : { contains: "contains", eq: "is", ne: "is not" };
}

export function Filters({ collection, conditions, onChange }: { collection: Collection; conditions: Condition[]; onChange: (where: string[]) => void }) {
  const [isOpen, setOpen] = useState(false);
  // The search box is the title's filter.
  const own = collection.fields.filter((field) => field !== titleField(collection) && !["media", "repeater", "json"].includes(field.type));
  const fields = [...own, ...BUILT_IN.filter(({ name }) => !own.some((field) => field.name === name))];
  const fieldOf = (condition: Condition) => fields.find(({ name }) => name === condition.field) ?? { name: condition.field, type: "text" as const };
  const ids = conditions.filter((condition) => fieldOf(condition).type === "relation").map(({ value }) => value);
  const related = useQuery("content_look_up", ids.length > 0 ? { ids } : null).data?.entries;

  function describe(condition: Condition) {
    const field = fieldOf(condition);
    const entry = related?.find(({ id }) => id === condition.value);
    return `${labelOf(field)} ${operatorsOf(field)[condition.operator] ?? condition.operator} ${entry ? titleOf(entry) : condition.value || "empty"}`;
  }
  function add(added: Condition) {
    onChange([...conditions.filter(({ field, operator }) => field !== added.field || operator !== added.operator), added].map(spell));
    setOpen(false);
  }
  return (
    <>
      <Popover label="Add a filter" open={isOpen} onOpenChange={setOpen} trigger={<Button variant="ghost" icon={ListFilter}>Filter</Button>}>
        <FilterForm fields={fields} onAdd={add} />
      </Popover>
      {conditions.map((condition, index) => (
        <span key={index} className="value-token" data-tone="accent">
          <span className="truncate">{describe(condition)}</span>
          <button type="button" aria-label={`Remove the filter ${describe(condition)}`} onClick={() => onChange(conditions.toSpliced(index, 1).map(spell))}><X aria-hidden /></button>
        </span>
      ))}
    </>
  );
}

function FilterForm({ fields, onAdd }: { fields: FieldDefinition[]; onAdd: (condition: Condition) => void }) {
  const [chosen, setChosen] = useState<Partial<Condition>>({});
  const field = fields.find(({ name }) => name === chosen.field) ?? fields[0];
  if (!field) return null;
  const operators = operatorsOf(field);
  const choices = field.type === "boolean" ? ["true", "false"] : field.choices;
  const { operator = Object.keys(operators)[0] ?? "eq", value = choices?.[0] ?? "" } = chosen;
  const setValue = (typed: string) => setChosen({ ...chosen, value: typed });

  let input = <Input type={field.type.startsWith("date") ? "date" : "text"} value={value} required={operator !== "eq" && operator !== "ne"} onChange={({ target }) => setValue(target.value)} />;
  if (choices) input = <Select value={value} onChange={({ target }) => setValue(target.value)}>{choices.map((choice) => <option key={choice}>{choice}</option>)}</Select>;
  if (field.type === "relation") input = <RelationInput field={{ ...field, many: false }} items={value ? [value] : []} readOnly={false} onChange={([id]) => setValue(id ?? "")} />;
  return (
    <form
      className="stack filter-form"
      onSubmit={(event) => {
        event.preventDefault();
        onAdd({ field: field.name, operator, value });
      }}
    >
      <div className="row">
        <Select className="grow" aria-label="Field" value={field.name} onChange={({ target }) => setChosen({ field: target.value })}>
          {fields.map((option) => <option key={option.name} value={option.name}>{labelOf(option)}</option>)}
        </Select>
        <Select aria-label="Condition" value={operator} onChange={({ target }) => setChosen({ ...chosen, operator: target.value })}>
          {Object.entries(operators).map(([name, label]) => <option key={name} value={name}>{label}</option>)}
        </Select>
      </div>
      <Field label="Value">{input}</Field>
      <Button type="submit" variant="primary">Add filter</Button>
    </form>
  );
}
