// What a visitor wrote, always as plain text.

import { itemsOf, labelOf } from "../content/collections";

export function textOf(value: unknown): string {
  return typeof value === "boolean" ? (value ? "Yes" : "No") : itemsOf(value).join(", ");
}

export function Answers({ fields, definitions = [] }: { fields: Record<string, unknown>; definitions?: { name: string; label?: string }[] }) {
  const answers = Object.entries(fields);
  if (answers.length === 0) return null;
  return (
    <dl className="answers">
      {answers.map(([name, value]) => (
        <div key={name}>
          <dt>{labelOf(definitions.find((field) => field.name === name) ?? { name })}</dt>
          <dd dir="auto">{textOf(value)}</dd>
        </div>
      ))}
    </dl>
  );
}
