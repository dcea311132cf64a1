// Where each of a collection's fields goes in the writing view.

import { type Collection, type FieldDefinition, titleField } from "../collections";

/** An article has its text to itself, with short fields at the side. Anything else is one form. */
export function layoutOf(collection: Collection) {
  const title = titleField(collection);
  const others = collection.fields.filter((field) => field !== title);
  const body = others.find(({ name, type }) => type === "markdown" && ["body", "content", "text"].includes(name));
  const cover = body && others.find(({ type, many }) => type === "media" && !many);
  const rest = others.filter((field) => field !== body && field !== cover);
  const needsRoom = ({ type }: FieldDefinition) => !body || ["markdown", "html", "json", "repeater"].includes(type);
  return { title, body, cover, below: rest.filter(needsRoom), beside: rest.filter((field) => !needsRoom(field)) };
}
