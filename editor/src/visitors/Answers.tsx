// What a visitor wrote, always as plain text.

import { itemsOf, labelOf } from "../content/collections";

export type Fields = Record<string, unknown>;

export function textOf(value: unknown): string {
  return typeof value === "boolean" ? (value ? "Yes" : "No") : itemsOf(value).join(", ");
}

/** A link that only opens a mail to that address, whatever else the text holds. */
export function mailLink({ email }: Fields): string | undefined {
  return typeof email === "string" && email.includes("@") ? `mailto:${encodeURIComponent(email).replace("%40", "@")}` : undefined;
}

export function Answers({ fields, definitions = [] }: { fields: Fields; definitions?: { name: string; label?: string }[] }) {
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
