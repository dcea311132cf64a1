// The tools for what is selected: formats for text, an address for a link, alt text for an image, rows for a table.

import { BetweenHorizontalEnd, BetweenVerticalEnd, Bold, Check, Code, Columns2, Heading2, Heading3, Italic, Link2, List, type LucideIcon, Pencil, Quote, Rows2, Strikethrough, Unlink } from "lucide-react";
import { toggleMark } from "prosemirror-commands";
import { type Command, NodeSelection } from "prosemirror-state";
import type { EditorView } from "prosemirror-view";
import { useState } from "react";

import { Button, IconButton, Input } from "../../kit";
import { schema } from "../markdown/schema";
import { hasMark, isWithin, linkAt, setLink, toggleHeading, toggleList, toggleQuote } from "./commands";
import { Floating } from "./Floating";
import { addColumn, addRow, removeColumn, removeRow } from "./tables";

const { nodes, marks } = schema;

const MARKS = [
  ["Bold", Bold, marks.strong, "Mod+B"],
  ["Italic", Italic, marks.em, "Mod+I"],
  ["Strikethrough", Strikethrough, marks.strike, "Mod+Shift+X"],
  ["Code", Code, marks.code, "Mod+E"],
] as const;

interface ToolbarProps {
  view: EditorView;
  /** The user is typing a link's address or an image's alt text. */
  isAsking: boolean;
  setAsking: (isAsking: boolean) => void;
}

export function Toolbar({ view, isAsking, setAsking }: ToolbarProps) {
  const { state } = view;
  const { selection } = state;
  const image = selection instanceof NodeSelection && selection.node.type === nodes.image ? selection.node : undefined;
  const code = selection.$from.parent.type === nodes.code_block ? selection.$from.parent : undefined;
  const link = linkAt(state);
  const run = (command: Command) => command(view.state, view.dispatch);
  const tool = (label: string, icon: LucideIcon, command: Command, isOn?: boolean, shortcut?: string) => (
    <IconButton key={label} label={label} icon={icon} shortcut={shortcut} side="top" aria-pressed={isOn} onClick={() => run(command)} />
  );
  const ask: Command = () => (setAsking(true), true);
  function answer(text?: string) {
    if (text !== undefined && image) view.dispatch(view.state.tr.setNodeAttribute(selection.from, "alt", text || null));
    else if (text !== undefined && code) view.dispatch(view.state.tr.setNodeAttribute(selection.$from.before(), "params", text.replaceAll("`", "").trim()));
    else if (text !== undefined) run(setLink(text));
    setAsking(false);
    view.focus();
  }

  // A phone shows its own menu above a selection.
  let place = { from: selection.from, to: selection.to, side: matchMedia("(pointer: coarse)").matches ? ("bottom" as const) : ("top" as const) };
  let tools;
  if (isAsking) {
    tools = <Question label={image ? "Alt text" : code ? "Language" : "Link address"} initial={(image ? image.attrs.alt : (code?.attrs.params ?? link?.href)) ?? ""} onAnswer={answer} onLeave={() => setAsking(false)} />;
  } else if (image) {
    tools = <Button variant="ghost" icon={Pencil} onClick={() => run(ask)}><span className="truncate">{image.attrs.alt || "Add alt text"}</span></Button>;
  } else if (code) {
    place = { from: selection.$from.start(), to: selection.$from.start(), side: "top" };
    tools = <Button variant="ghost" size="sm" icon={Pencil} onClick={() => run(ask)}><span className="truncate">{code.attrs.params || "Language"}</span></Button>;
  } else if (!selection.empty && selection.$from.parent.inlineContent && !selection.$from.parent.type.spec.code) {
    tools = (
      <>
        {MARKS.map(([label, icon, type, shortcut]) => tool(label, icon, toggleMark(type), hasMark(state, type), shortcut))}
        {tool("Link", Link2, ask, hasMark(state, marks.link), "Mod+K")}
        <hr />
        {tool("Heading", Heading2, toggleHeading(2), isWithin(state, nodes.heading, { level: 2 }))}
        {tool("Subheading", Heading3, toggleHeading(3), isWithin(state, nodes.heading, { level: 3 }))}
        {tool("Quote", Quote, toggleQuote, isWithin(state, nodes.blockquote))}
        {tool("List", List, toggleList(nodes.bullet_list), isWithin(state, nodes.bullet_list))}
      </>
    );
  } else if (link && link.from < selection.from && selection.to < link.to) {
    place = { ...link, side: "bottom" };
    tools = <><span className="truncate soft format-bar-address">{link.href}</span>{tool("Edit link", Pencil, ask, undefined, "Mod+K")}{tool("Remove link", Unlink, setLink(""))}</>;
  } else if (selection.$from.parent.type === nodes.table_cell) {
    const first = selection.$from.before(-2) + 3;
    place = { from: first, to: selection.$from.after(-2) - 3, side: "top" };
    tools = <>{tool("Add row", BetweenHorizontalEnd, addRow)}{tool("Add column", BetweenVerticalEnd, addColumn)}<hr />{tool("Remove row", Rows2, removeRow)}{tool("Remove column", Columns2, removeColumn)}</>;
  }
  return tools && <Floating view={view} from={place.from} to={place.to} side={place.side} label="Format" className="format-bar">{tools}</Floating>;
}

interface QuestionProps {
  label: string;
  initial: string;
  /** Without a text, the user has backed out. */
  onAnswer: (text?: string) => void;
  onLeave: () => void;
}

function Question({ label, initial, onAnswer, onLeave }: QuestionProps) {
  const [text, setText] = useState(initial);
  return (
    <>
      <Input
        autoFocus
        id={undefined}
        aria-label={label}
        placeholder={label}
        value={text}
        onChange={({ target }) => setText(target.value)}
        onBlur={onLeave}
        onKeyDown={(event) => {
          if (event.key !== "Enter" && event.key !== "Escape") return;
          event.preventDefault();
          onAnswer(event.key === "Enter" ? text : undefined);
        }}
      />
      <IconButton label="Apply" icon={Check} onClick={() => onAnswer(text)} />
    </>
  );
}
