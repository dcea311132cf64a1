// One entry in the table.

import { Check } from "lucide-react";
import { memo, type MouseEvent, type ReactNode } from "react";
import { Link } from "wouter";

import { StatusChip } from "../../app";
import { Chip, exactTime, Time } from "../../kit";
import { Thumbnail } from "../../media";
import { type Collection, type FieldDefinition, itemsOf, type Listed, titleOf } from "../collections";
import { columnsOf, type Page } from "./view";

interface RowProps {
  index: number;
  collection: Collection;
  entry: Listed;
  page: Page;
  isSelected: boolean;
  onTick?: (click: MouseEvent, index: number, id: string) => void;
}

/** The table is drawn again at each frame of a scroll, and a row only when it changes. */
export const EntryRow = memo(function EntryRow({ index, collection, entry, page, isSelected, onTick }: RowProps) {
  const { picture, columns } = columnsOf(collection);
  const file = picture && page.media.find(({ id }) => id === itemsOf(entry.fields[picture.name])[0]);
  return (
    <tr aria-rowindex={index + 2} data-selected={isSelected || undefined}>
      {onTick && (
        <td className="tick">
          <label><input type="checkbox" aria-label={`Select ${titleOf(entry)}`} checked={isSelected} readOnly onClick={(click) => onTick(click, index, entry.id)} /></label>
        </td>
      )}
      <td>
        <div className="row entry-name">
          {picture && (file ? <Thumbnail file={file} /> : <span className="thumbnail" aria-hidden data-letter={Array.from(titleOf(entry))[0]} />)}
          <Link className="row-link truncate" href={`/content/${collection.slug}/${entry.id}`}>{titleOf(entry)}</Link>
          {entry.locale && <Chip>{entry.locale}</Chip>}
        </div>
      </td>
      {columns.map((field) => <td key={field.name} className="wide-only soft">{cell(field, entry, page)}</td>)}
      {!collection.records && <td><StatusChip status={entry.status} /></td>}
      <td className="wide-only faint">{entry.updatedAt && <Time at={entry.updatedAt} />}</td>
    </tr>
  );
});

function cell(field: FieldDefinition, { fields }: Listed, { entries }: Page): ReactNode {
  const items = itemsOf(fields[field.name]);
  const [value] = items;
  if (value === undefined) return null;
  switch (field.type) {
    case "boolean":
      return value === "true" && <Check role="img" aria-label="Yes" />;
    case "money":
      return new Intl.NumberFormat(undefined, { style: "currency", currency: field.currency, maximumFractionDigits: 18 }).format(value as `${number}`);
    case "date":
      return new Date(`${value}T00:00`).toLocaleDateString(undefined, { dateStyle: "medium" });
    case "dateTime":
      return exactTime(value);
    case "select":
    case "multiSelect":
    case "relation": {
      const name = (item: string) => (field.type === "relation" ? titleOf(entries.find(({ id }) => id === item) ?? { title: "Unavailable" }) : item);
      return <div className="row tags">{items.slice(0, 2).map((item) => <Chip key={item}>{name(item)}</Chip>)}{items.length > 2 && <span className="small">+{items.length - 2}</span>}</div>;
    }
    default:
      return value.replace(/\[\[elided .*/s, "…");
  }
}
