// The types of field, as they are offered.

import { AtSign, Braces, Calendar, CalendarClock, CircleChevronDown, CodeXml, Coins, Hash, Image, Link, Link2, type LucideIcon, Pilcrow, Rows3, Tags, TextAlignStart, ToggleRight, Type } from "lucide-react";

import { capitalized } from "../../kit";
import type { FieldType } from "../collections";

/** `bounds` is what `min` and `max` limit. */
export const TYPES: Record<FieldType, { label: string; icon: LucideIcon; bounds?: string }> = {
  text: { label: "Text", icon: Type, bounds: "length" },
  longText: { label: "Long text", icon: TextAlignStart, bounds: "length" },
  markdown: { label: "Rich text", icon: Pilcrow, bounds: "length" },
  number: { label: "Number", icon: Hash, bounds: "value" },
  money: { label: "Money", icon: Coins, bounds: "amount" },
  boolean: { label: "Yes or no", icon: ToggleRight },
  date: { label: "Date", icon: Calendar, bounds: "date" },
  dateTime: { label: "Date and time", icon: CalendarClock, bounds: "date" },
  select: { label: "One choice", icon: CircleChevronDown },
  multiSelect: { label: "Tags", icon: Tags },
  media: { label: "Media", icon: Image },
  relation: { label: "Relation", icon: Link2 },
  url: { label: "Web address", icon: Link },
  email: { label: "Email", icon: AtSign },
  repeater: { label: "Repeater", icon: Rows3, bounds: "rows" },
  html: { label: "HTML", icon: CodeXml, bounds: "length" },
  json: { label: "JSON", icon: Braces },
};

const wordsOf = (label: string) => label.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().match(/[a-z\d]+/g) ?? [];

/** First guesses, which the user can change. */
export const nameFrom = (label: string) => wordsOf(label).map((word, index) => (index > 0 ? capitalized(word) : word)).join("");
export const slugFrom = (label: string) => wordsOf(label).join("-");
