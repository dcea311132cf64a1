// What keys, typed Markdown and the toolbar do to rich text.

import { baseKeymap, chainCommands, exitCode, lift, setBlockType, toggleMark, wrapIn } from "prosemirror-commands";
import { redo, undo } from "prosemirror-history";
import { InputRule, inputRules, textblockTypeInputRule, undoInputRule, wrappingInputRule } from "prosemirror-inputrules";
import { keymap } from "prosemirror-keymap";
import type { Attrs, MarkType, Node, NodeType } from "prosemirror-model";
import { liftListItem, sinkListItem, splitListItem, wrapInList } from "prosemirror-schema-list";
import { type Command, type EditorState, Selection, TextSelection } from "prosemirror-state";

import { meantAddress } from "../../kit/links";
import { schema } from "../markdown/schema";
import { leaveTable, nextCell, nextRow } from "./tables";

const { nodes, marks } = schema;

export function hasMark({ selection, doc, storedMarks }: EditorState, type: MarkType): boolean {
  return selection.empty ? Boolean(type.isInSet(storedMarks ?? selection.$from.marks())) : doc.rangeHasMark(selection.from, selection.to, type);
}

export function isWithin({ selection: { $from } }: EditorState, type: NodeType, attrs?: Attrs): boolean {
  const ancestors = Array.from({ length: $from.depth }, (_, depth) => $from.node(depth + 1));
  return ancestors.some((node) => (attrs ? node.hasMarkup(type, attrs) : node.type === type));
}

export const toggleHeading = (level: number): Command => chainCommands(setBlockType(nodes.heading, { level }), setBlockType(nodes.paragraph));
export const toggleQuote: Command = (state, dispatch) => (isWithin(state, nodes.blockquote) ? lift : wrapIn(nodes.blockquote))(state, dispatch);
export const toggleList = (type: NodeType): Command => (state, dispatch) => (isWithin(state, type) ? liftListItem(nodes.list_item) : wrapInList(type))(state, dispatch);

export const startTasks: Command = (state, dispatch) =>
  wrapInList(nodes.bullet_list)(state, dispatch && ((tr) => dispatch(tr.setNodeAttribute(tr.selection.$from.before(-1), "checked", false))));

/** Puts a block in place of the empty paragraph at the caret, or after a full one, with a paragraph to go on in. */
export const insertBlock = (block: Node): Command => (state, dispatch) => {
  const { $from } = state.selection;
  const depth = $from.parent.type === nodes.paragraph ? $from.depth : Math.min(1, $from.depth);
  const end = depth > 0 ? $from.after(depth) : state.selection.to;
  const start = depth > 0 && $from.node(depth).content.size === 0 ? $from.before(depth) : end;
  const tr = state.tr.replaceWith(start, end, [block, nodes.paragraph.create()]);
  const caret = block.type === nodes.table ? start : start + block.nodeSize;
  dispatch?.(tr.setSelection(Selection.near(tr.doc.resolve(caret))).scrollIntoView());
  return true;
};

/** The link around the selection, with its whole extent. */
export function linkAt({ selection: { $from, to } }: EditorState): { from: number; to: number; href: string } | undefined {
  const links: { from: number; to: number; href: string }[] = [];
  $from.parent.forEach((child, offset) => {
    const [href, from, last] = [marks.link.isInSet(child.marks)?.attrs.href as string | undefined, $from.start() + offset, links.at(-1)];
    if (href === undefined) return;
    if (last?.to === from && last.href === href) last.to += child.nodeSize;
    else links.push({ from, to: from + child.nodeSize, href });
  });
  return links.find((link) => link.from <= $from.pos && to <= link.to);
}

/** An empty address removes the link. */
export const setLink = (address: string): Command => (state, dispatch) => {
  const { from, to } = linkAt(state) ?? state.selection;
  const href = meantAddress(address).replaceAll(" ", "%20");
  const tr = state.tr.removeMark(from, to, marks.link);
  if (href && from === to) tr.insert(from, schema.text(address.trim(), [marks.link.create({ href })]));
  else if (href) tr.addMark(from, to, marks.link.create({ href })).setSelection(TextSelection.create(tr.doc, to));
  dispatch?.(tr);
  return true;
};

const lineBreak: Command = (state, dispatch) => {
  const { $from } = state.selection;
  if (!$from.parent.canReplaceWith($from.index(), $from.index(), nodes.hard_break)) return true;
  dispatch?.(state.tr.replaceSelectionWith(nodes.hard_break.create()).scrollIntoView());
  return true;
};

/** Enter after two empty lines leaves a block of code, for keyboards that have no Ctrl. */
const leaveCode: Command = (state, dispatch) => {
  const { $from, empty } = state.selection;
  const isAtEnd = empty && $from.parent.type.spec.code && $from.parentOffset === $from.parent.content.size;
  return Boolean(isAtEnd) && $from.parent.textContent.endsWith("\n\n") && exitCode(state, dispatch && ((tr) => dispatch(tr.delete($from.pos - 2, $from.pos))));
};

const backToParagraph: Command = (state, dispatch) => {
  const { $from: { parent, parentOffset }, empty } = state.selection;
  const isUndone = parent.type === nodes.heading || (Boolean(parent.type.spec.code) && parent.content.size === 0);
  return empty && parentOffset === 0 && isUndone && setBlockType(nodes.paragraph)(state, dispatch);
};

/** The attributes of the list item that holds the caret's paragraph. */
const itemAt = ({ selection: { $from } }: EditorState) => ($from.depth > 1 && $from.node(-1).type === nodes.list_item ? $from.node(-1).attrs : undefined);

const nextItem: Command = (state, dispatch) => splitListItem(nodes.list_item, { checked: itemAt(state)?.checked === null ? null : false })(state, dispatch);

const tickTask: Command = (state, dispatch) => {
  const checked = itemAt(state)?.checked;
  if (typeof checked !== "boolean") return false;
  dispatch?.(state.tr.setNodeAttribute(state.selection.$from.before(-1), "checked", !checked));
  return true;
};

/** `pattern` has the opening delimiter as its first group and the text as its second. */
function markRule(pattern: RegExp, type: MarkType, attrs: (match: RegExpMatchArray) => Attrs | null = () => null) {
  return new InputRule(
    pattern,
    (state, match, start, end) => {
      const [, opening = "", text = ""] = match;
      const textEnd = start + opening.length + text.length;
      if (textEnd > end) return null;
      return state.tr.delete(textEnd, end).delete(start, start + opening.length).addMark(start, start + text.length, type.create(attrs(match))).removeStoredMark(type);
    },
    { inCodeMark: false },
  );
}

const typedMarkdown = inputRules({
  rules: [
    textblockTypeInputRule(/^(#{1,6}) $/, nodes.heading, (match) => ({ level: match[1]?.length })),
    textblockTypeInputRule(/^```$/, nodes.code_block),
    wrappingInputRule(/^> $/, nodes.blockquote),
    wrappingInputRule(/^[-+*] $/, nodes.bullet_list),
    wrappingInputRule(/^(\d{1,9})\. $/, nodes.ordered_list, (match) => ({ order: Number(match[1]) }), (match, list) => list.childCount + list.attrs.order === Number(match[1])),
    new InputRule(/^\[([ x]?)\] $/, (state, match, start, end) =>
      itemAt(state) ? state.tr.delete(start, end).setNodeAttribute(state.selection.$from.before(-1), "checked", match[1] === "x") : null,
    ),
    new InputRule(/^---$/, (state, _, start, end) =>
      state.selection.$from.depth === 1 ? state.tr.delete(start, end).insert(start - 1, nodes.horizontal_rule.create()) : null,
    ),
    markRule(/(\*\*)([^*\s](?:[^*]*[^*\s])?)\*\*$/, marks.strong),
    markRule(/(?<![*\w])(\*)([^*\s](?:[^*]*[^*\s])?)\*$/, marks.em),
    markRule(/(?<!\S)(_)([^_\s](?:[^_]*[^_\s])?)_$/, marks.em),
    markRule(/(~~)([^~\s](?:[^~]*[^~\s])?)~~$/, marks.strike),
    markRule(/(`)([^`]+)`$/, marks.code),
    markRule(/(?<!!)(\[)([^[\]]+)\]\((\S+)\)$/, marks.link, (match) => ({ href: match[3] })),
    new InputRule(/^\[\^[^\]\s]+\]: $/, (state, [label], start, end) => state.tr.insertText(label, start, end).setBlockType(start, start, nodes.raw, { kind: "Footnote" })),
    new InputRule(/\[\^[^\]\s]+\]$/, (state, [mark], start, end) => state.tr.replaceWith(start, end, schema.text(mark, [marks.verbatim.create({ kind: "footnote" })])), { inCodeMark: false }),
  ],
});

export const editingPlugins = [
  typedMarkdown,
  keymap({
    "Mod-z": undo,
    "Mod-y": redo,
    "Mod-Shift-z": redo,
    "Mod-b": toggleMark(marks.strong),
    "Mod-i": toggleMark(marks.em),
    "Mod-e": toggleMark(marks.code),
    "Mod-Shift-x": toggleMark(marks.strike),
    "Mod-Alt-2": toggleHeading(2),
    "Mod-Alt-3": toggleHeading(3),
    Backspace: chainCommands(undoInputRule, backToParagraph),
    Enter: chainCommands(nextRow, leaveCode, nextItem),
    "Shift-Enter": chainCommands(exitCode, lineBreak),
    "Mod-Enter": chainCommands(tickTask, leaveTable),
    Tab: chainCommands(nextCell(1), sinkListItem(nodes.list_item)),
    "Shift-Tab": chainCommands(nextCell(-1), liftListItem(nodes.list_item)),
  }),
  keymap(baseKeymap),
];
