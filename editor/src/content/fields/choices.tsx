// Inputs that hold chosen items as tokens: tags, choices and related entries.

import { Plus, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { Link } from "wouter";

import { StatusChip } from "../../app";
import { noFrame, useQuery } from "../../data";
import { messageOf, useField } from "../../kit";
import { type FieldDefinition, titleField, titleOf, touchesContent, useCollections } from "../collections";

const OFFERED = 8;

interface ChoicesProps {
  field: FieldDefinition;
  items: string[];
  readOnly: boolean;
  onChange: (items: string[]) => void;
}

interface Offer {
  item: string;
  content: ReactNode;
}

interface TokensProps extends Omit<ChoicesProps, "field"> {
  /** `undefined` while the input does not have the focus. */
  search: string | undefined;
  onSearch: (search: string | undefined) => void;
  offers: Offer[];
  nameOf: (item: string) => string;
  hrefOf?: (item: string) => string | undefined;
  placeholder: string;
  /** Shown when there is nothing to offer. */
  note?: string;
  /** What is typed becomes an item on a comma, or when the input is left. */
  takesText?: boolean;
}

function Tokens({ items, readOnly, onChange, search, onSearch, offers: all, nameOf, hrefOf, placeholder, note, takesText }: TokensProps) {
  const listId = useId();
  const [moved, setMoved] = useState(0);
  const offers = search === undefined ? [] : all.filter(({ item }) => !items.includes(item)).slice(0, OFFERED);
  const active = offers.at(moved % offers.length);
  function type(text: string | undefined) {
    setMoved(0);
    onSearch(text);
  }
  function add(item = "") {
    if (item && !items.includes(item)) onChange([...items, item]);
    type(undefined);
  }
  function onKeyDown(event: KeyboardEvent) {
    const { key } = event;
    if (event.nativeEvent.isComposing) return;
    if ((key === "ArrowDown" || key === "ArrowUp") && search === undefined) type("");
    else if (key === "ArrowDown" || key === "ArrowUp") setMoved(moved + (key === "ArrowUp" ? -1 : 1));
    else if (key === "Enter" && search !== undefined) add(active?.item);
    else if (key === "," && takesText) add(search?.trim());
    else if (key === "Backspace" && !search && items.length > 0) onChange(items.slice(0, -1));
    else if (key === "Escape") type(undefined);
    else return;
    event.preventDefault();
  }
  return (
    <div className="value-tokens input">
      {items.map((item) => {
        const href = hrefOf?.(item);
        return (
          <span key={item} className="value-token" data-tone="neutral">
            {href ? <Link className="truncate" href={href}>{nameOf(item)}</Link> : <span className="truncate">{nameOf(item)}</span>}
            {!readOnly && <button type="button" aria-label={`Remove ${nameOf(item)}`} onClick={() => onChange(items.filter((other) => other !== item))}><X aria-hidden /></button>}
          </span>
        );
      })}
      <input
        {...useField()}
        role="combobox"
        autoComplete="off"
        aria-expanded={offers.length > 0}
        aria-controls={listId}
        aria-activedescendant={active && `${listId}-${offers.indexOf(active)}`}
        placeholder={readOnly || items.length > 0 ? "" : placeholder}
        disabled={readOnly}
        value={search ?? ""}
        onChange={({ target }) => type(target.value)}
        onClick={() => type(search ?? "")}
        onBlur={() => add(takesText ? search?.trim() : undefined)}
        onKeyDown={onKeyDown}
      />
      <ul id={listId} role="listbox" aria-label="Suggestions" className="popup" hidden={offers.length === 0} onMouseDown={(event) => event.preventDefault()}>
        {offers.map((offer, index) => (
          <li key={offer.item} id={`${listId}-${index}`} role="option" className="menu-item" aria-selected={offer === active} data-selected={offer === active} onMouseMove={() => setMoved(index)} onClick={() => add(offer.item)}>
            {offer.content}
          </li>
        ))}
      </ul>
      {search !== undefined && offers.length === 0 && note && <p className="popup popover faint" role="status">{note}</p>}
    </div>
  );
}

/** Without `choices`, any text is a tag, and those in use in `collection` are offered. */
export function TagsInput({ field, collection, ...props }: ChoicesProps & { collection?: string }) {
  const [search, setSearch] = useState<string>();
  const isFree = !field.choices;
  const used = useQuery("content_list_tags", isFree && collection && search !== undefined ? { collection, field: field.name } : null, { on: noFrame, keepPrevious: true }).data?.tags;
  const typed = search?.trim() ?? "";
  const matching = (field.choices ?? used ?? []).filter((tag) => tag.toLowerCase().includes(typed.toLowerCase()));
  const exact = matching.find((tag) => tag.toLowerCase() === typed.toLowerCase());
  const offer = (item: string) => ({ item, content: <span className="truncate">{item}</span> });
  // What was typed comes first, so that Enter never adds a longer tag in its place.
  const first = exact ? [offer(exact)] : isFree && typed ? [{ item: typed, content: <><Plus aria-hidden /><span className="truncate">Add “{typed}”</span></> }] : [];
  const offers = [...first, ...matching.filter((tag) => tag !== exact).map(offer)];
  return <Tokens {...props} search={search} onSearch={setSearch} offers={offers} nameOf={(tag) => tag} takesText={isFree} placeholder={isFree ? "Add a tag" : "Choose"} note={isFree ? undefined : "No other choice matches."} />;
}

export function RelationInput({ field, items, onChange, readOnly }: ChoicesProps) {
  const [search, setSearch] = useState<string>();
  const target = useCollections().data?.find(({ slug }) => slug === field.target);
  const where = target && search?.trim() ? { [titleField(target)?.name ?? "slug"]: { contains: search.trim() } } : undefined;
  const input = target && search !== undefined ? { collection: target.slug, where, fields: [], sort: "-updatedAt", limit: Math.min(1_000, OFFERED + items.length) } : null;
  const found = useQuery("content_list_documents", input, { on: touchesContent, keepPrevious: true });
  const known = useQuery("content_look_up", items.length > 0 ? { ids: items } : null, { on: touchesContent, keepPrevious: true }).data?.entries;
  const entryOf = (id: string) => [...(known ?? []), ...(found.data?.documents ?? [])].find((entry) => entry.id === id);
  return (
    <Tokens
      items={items}
      readOnly={readOnly}
      onChange={(ids) => onChange(field.many ? ids : ids.slice(-1))}
      search={search}
      onSearch={setSearch}
      offers={(found.data?.documents ?? []).map((entry) => ({ item: entry.id, content: <><span className="grow truncate">{titleOf(entry)}</span><StatusChip status={entry.status} /></> }))}
      nameOf={(id) => titleOf(entryOf(id) ?? { title: known ? "Deleted or hidden" : "…" })}
      hrefOf={(id) => entryOf(id) && `/content/${field.target}/${id}`}
      placeholder={`Search ${field.target}`}
      note={found.error ? messageOf(found.error) : !target ? "You cannot read that collection." : found.data && "No other entry matches."}
    />
  );
}
