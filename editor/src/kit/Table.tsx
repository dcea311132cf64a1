// A table of rows. A link or button with the class `row-link` makes its whole row clickable.

import { type ReactNode, useState } from "react";

import { Button } from "./Button";

const STEP = 100;

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  width?: number | string;
  /** Left out on a phone. */
  wideOnly?: boolean;
  /** Its header is only read aloud. */
  quiet?: boolean;
}

interface TableProps<Row> {
  label: string;
  columns: readonly Column<Row>[];
  rows: readonly Row[];
  rowKey: (row: Row) => string | number;
}

export function Table<Row>({ label, columns, rows, rowKey }: TableProps<Row>) {
  const classOf = (column: Column<Row>) => (column.wideOnly ? "wide-only" : undefined);
  return (
    <table className="table" aria-label={label}>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column.header} scope="col" className={classOf(column)} style={{ width: column.width }}>
              <span className={column.quiet ? "visually-hidden" : undefined}>{column.header}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={rowKey(row)}>
            {columns.map((column) => (
              <td key={column.header} className={classOf(column)}>{column.cell(row)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** For a list that comes whole, however long it is. Drawing thousands of rows would take seconds. */
export function LongTable<Row>({ rows, ...table }: TableProps<Row>) {
  const [shown, setShown] = useState(STEP);
  return (
    <>
      <Table {...table} rows={rows.slice(0, shown)} />
      {rows.length > shown && (
        <div className="row table-more">
          <span className="grow faint">{shown} of {rows.length.toLocaleString()}</span>
          <Button onClick={() => setShown(shown * 2)}>Show more</Button>
        </div>
      )}
    </>
  );
}
