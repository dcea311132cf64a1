// A repeater's rows. Each is known by its id, so what is typed in one stays with it when anyone reorders them.

import { ArrowDown, ArrowUp, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";

import { refreshQueries, undoOf } from "../../data";
import { Button, IconButton, toast, toastError } from "../../kit";
import type { FieldDefinition } from "../collections";
import { type Row, useDraft, useValue } from "../entry/draft";

export function Repeater({ field, path, children }: { field: FieldDefinition; path: string; children: (rowPath: string) => ReactNode }) {
  const { entry, edits, collection } = useDraft();
  const { value, readOnly } = useValue(path);
  const rows = ((value ?? []) as Row[]).map(({ id }) => ({ id }));
  const [isBusy, setBusy] = useState(false);

  /** A row that is named by its id alone keeps its values. */
  async function arrange(next: Partial<Row>[]) {
    if (isBusy) return;
    setBusy(true);
    edits.save();
    try {
      const seq = await edits.send({ [path]: next }, entry.seq);
      await refreshQueries();
      if (next.length < rows.length && !collection.records) toast("Removed the row", { action: undoOf(seq) });
    } catch (error) {
      toastError(error);
    }
    setBusy(false);
  }

  return (
    <div className="repeater">
      {rows.map((row, index) => {
        const others = rows.toSpliced(index, 1);
        const move = (to: number) => () => void (rows[to] && arrange(others.toSpliced(to, 0, row)));
        return (
          <div key={row.id} className="repeater-row" role="group" aria-label={`Row ${index + 1}`}>
            <div className="repeater-head">
              <span className="grow faint small" aria-hidden>{index + 1}</span>
              {!readOnly && (
                <>
                  <IconButton size="sm" icon={ArrowUp} label="Move up" aria-disabled={index === 0} onClick={move(index - 1)} />
                  <IconButton size="sm" icon={ArrowDown} label="Move down" aria-disabled={index === rows.length - 1} onClick={move(index + 1)} />
                  <IconButton size="sm" icon={Trash2} label="Remove row" onClick={() => void arrange(others)} />
                </>
              )}
            </div>
            {children(`${path}.${row.id}.`)}
          </div>
        );
      })}
      {!readOnly && rows.length < Number(field.max ?? Infinity) && <Button className="repeater-add" variant="ghost" icon={Plus} busy={isBusy} onClick={() => void arrange([...rows, {}])}>Add a row</Button>}
      {readOnly && rows.length === 0 && <span className="faint">None</span>}
    </div>
  );
}
