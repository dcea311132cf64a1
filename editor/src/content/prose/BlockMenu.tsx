// The menu of blocks that a slash at the start of a line opens.

import { Code, Heading2, Heading3, Image, List, ListChecks, ListOrdered, type LucideIcon, Minus, Quote, SquareCode, Table } from "lucide-react";
import { setBlockType } from "prosemirror-commands";
import type { Command, EditorState } from "prosemirror-state";
import type { EditorView } from "prosemirror-view";
import { type RefObject, useImperativeHandle, useState } from "react";

import { schema } from "../markdown/schema";
import { insertBlock, startTasks, toggleHeading, toggleList, toggleQuote } from "./commands";
import { Floating } from "./Floating";
import { newTable } from "./tables";

const { nodes } = schema;

interface Choice {
  label: string;
  icon: LucideIcon;
  /** The Markdown that does the same when it is typed. */
  typed?: string;
  command: Command;
}

const TEXT_BLOCKS: Choice[] = [
  { label: "Heading", icon: Heading2, typed: "##", command: toggleHeading(2) },
  { label: "Subheading", icon: Heading3, typed: "###", command: toggleHeading(3) },
  { label: "Bulleted list", icon: List, typed: "-", command: toggleList(nodes.bullet_list) },
  { label: "Numbered list", icon: ListOrdered, typed: "1.", command: toggleList(nodes.ordered_list) },
  { label: "Task list", icon: ListChecks, command: startTasks },
  { label: "Quote", icon: Quote, typed: ">", command: toggleQuote },
  { label: "Table", icon: Table, command: (...context) => insertBlock(newTable())(...context) },
  { label: "Code", icon: SquareCode, typed: "```", command: setBlockType(nodes.code_block) },
  { label: "Divider", icon: Minus, typed: "---", command: insertBlock(nodes.horizontal_rule.create()) },
  { label: "HTML", icon: Code, command: setBlockType(nodes.raw) },
];

/** What follows the slash, if the caret's paragraph is one. */
export function slashSearch({ selection: { $from, empty } }: EditorState): string | undefined {
  return empty && $from.parent.type === nodes.paragraph ? /^\/([a-z ]{0,14})$/i.exec($from.parent.textContent)?.[1] : undefined;
}

interface BlockMenuProps {
  view: EditorView;
  search: string;
  /** Takes the text's keys while the menu is open, and says whether it used one. */
  keys: RefObject<((event: KeyboardEvent) => boolean) | null>;
  onImage?: () => void;
}

export function BlockMenu({ view, search, keys, onImage }: BlockMenuProps) {
  const [moved, setMoved] = useState(0);
  const [isDismissed, setDismissed] = useState(false);
  const image = onImage ? [{ label: "Image", icon: Image, command: () => (onImage(), true) }] : [];
  const choices: Choice[] = isDismissed ? [] : [...image, ...TEXT_BLOCKS].filter(({ label }) => ` ${label}`.toLowerCase().includes(` ${search.toLowerCase()}`));
  const active = choices.at(moved % choices.length);

  function choose({ command }: Choice) {
    const { $from } = view.state.selection;
    view.dispatch(view.state.tr.delete($from.start(), $from.end()));
    command(view.state, view.dispatch);
  }
  useImperativeHandle(keys, () => ({ key }: KeyboardEvent) => {
    if (!active) return false;
    if (key === "ArrowDown" || key === "ArrowUp") setMoved(moved + (key === "ArrowUp" ? -1 : 1));
    else if (key === "Enter" || key === "Tab") choose(active);
    else if (key === "Escape") setDismissed(true);
    else return false;
    return true;
  });

  if (!active) return null;
  return (
    <Floating view={view} from={view.state.selection.$from.start()} side="bottom" align="start" label="Blocks" className="block-menu">
      <p className="visually-hidden" role="status">{active.label}</p>
      {choices.map((choice, index) => (
        <button
          key={choice.label}
          ref={(item) => void (choice === active && moved !== 0 && item?.scrollIntoView({ block: "nearest" }))}
          type="button"
          className="menu-item"
          data-selected={choice === active}
          onMouseMove={() => setMoved(index)}
          onClick={() => choose(choice)}
        >
          <choice.icon aria-hidden />
          <span className="grow">{choice.label}</span>
          <span className="faint mono" aria-hidden>{choice.typed}</span>
        </button>
      ))}
    </Floating>
  );
}
