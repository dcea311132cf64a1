// Moving about a table, and changing its rows and columns. Markdown's tables have no merged cells.

import type { Node } from "prosemirror-model";
import { type Command, type EditorState, Selection, TextSelection, type Transaction } from "prosemirror-state";

import { schema } from "../markdown/schema";

const { nodes } = schema;

interface Place {
  table: Node;
  /** The position before the table. */
  at: number;
  row: number;
  column: number;
}

function placeOf({ selection: { $from } }: EditorState): Place | undefined {
  if ($from.parent.type !== nodes.table_cell) return undefined;
  return { table: $from.node(-2), at: $from.before(-2), row: $from.index(-2), column: $from.index(-1) };
}

const inTable = (change: (tr: Transaction, place: Place) => Transaction | undefined): Command => (state, dispatch) => {
  const place = placeOf(state);
  const tr = place && change(state.tr, place);
  if (tr) dispatch?.(tr.scrollIntoView());
  return Boolean(tr);
};

const emptyRow = (columns: number) => nodes.table_row.create(null, Array.from({ length: columns }, () => nodes.table_cell.create()));
export const newTable = () => nodes.table.create(null, [emptyRow(3), emptyRow(3), emptyRow(3)]);

/** Puts the caret at the end of the nearest cell that exists. */
function enter(tr: Transaction, at: number, row: number, column: number) {
  const rows = tr.doc.resolve(at + 1);
  const cells = tr.doc.resolve(rows.posAtIndex(Math.min(row, rows.parent.childCount - 1)) + 1);
  return tr.setSelection(TextSelection.create(tr.doc, cells.posAtIndex(Math.min(column + 1, cells.parent.childCount)) - 1));
}

function withRows(tr: Transaction, { table, at, row, column }: Place, rows: readonly Node[]) {
  const left = rows.filter((one) => one.childCount > 0);
  if (left.length === 0) return tr.replaceWith(at, at + table.nodeSize, nodes.paragraph.create());
  return enter(tr.replaceWith(at, at + table.nodeSize, table.type.create(null, left)), at, row, column);
}

const withCells = (tr: Transaction, place: Place, change: (cells: readonly Node[]) => Node[]) =>
  withRows(tr, place, place.table.children.map((row) => row.type.create(null, change(row.children))));
const withRowBelow = (tr: Transaction, place: Place) =>
  withRows(tr, { ...place, row: place.row + 1 }, place.table.children.toSpliced(place.row + 1, 0, emptyRow(place.table.child(0).childCount)));

function after(tr: Transaction, end: number) {
  if (tr.doc.nodeAt(end)?.content.size !== 0) tr.insert(end, nodes.paragraph.create());
  return tr.setSelection(Selection.near(tr.doc.resolve(end)));
}

export const addRow = inTable(withRowBelow);
export const removeRow = inTable((tr, place) => withRows(tr, place, place.table.children.toSpliced(place.row, 1)));
export const addColumn = inTable((tr, place) => withCells(tr, { ...place, column: place.column + 1 }, (cells) => cells.toSpliced(place.column + 1, 0, nodes.table_cell.create())));
export const removeColumn = inTable((tr, place) => withCells(tr, place, (cells) => cells.toSpliced(place.column, 1)));
export const leaveTable = inTable((tr, { table, at }) => after(tr, at + table.nodeSize));

/** At either end of the table it does nothing, so that Tab moves on as everywhere else. */
export const nextCell = (step: 1 | -1) =>
  inTable((tr, { table, at, row, column }) => {
    if (table.child(row).maybeChild(column + step)) return enter(tr, at, row, column + step);
    return table.maybeChild(row + step) ? enter(tr, at, row + step, step > 0 ? 0 : Infinity) : undefined;
  });

/** Enter goes down, adds a row at the bottom, and in an empty last row leaves the table, as it does a list. */
export const nextRow = inTable((tr, place) => {
  const { table, at, row, column } = place;
  if (row < table.childCount - 1) return enter(tr, at, row + 1, column);
  const last = table.child(row);
  if (row === 0 || last.children.some((cell) => cell.content.size > 0)) return withRowBelow(tr, { ...place, column: 0 });
  const end = at + table.nodeSize - last.nodeSize;
  return after(tr.delete(end - 1, end - 1 + last.nodeSize), end);
});
