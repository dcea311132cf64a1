// What an import did or would do: how much of each kind, and all that it kept back, dropped or changed.

import type { ToolOutput } from "../data";
import { inPlainWords } from "../data/wording";
import { capitalized, Card, Chip, type Column, plural, Table, type Tone } from "../kit";

type Result = ToolOutput<"site_import">;
export type Report = Required<Pick<Result, "format" | "dryRun" | "counts" | "notes" | "published" | "scheduled" | "unlistedNotes">> & Pick<Result, "runId">;
type Count = Report["counts"][number];
type Note = Report["notes"][number];

const NOTE_KINDS: Record<Note["kind"], [label: string, tone: Tone]> = { kept: ["Kept", "accent"], dropped: ["Dropped", "warning"], changed: ["Changed", "neutral"] };
const KIND_NAMES: Partial<Record<Count["kind"], string>> = { entry: "Entries", media: "Media files" };

const number = (header: string, key: Exclude<keyof Count, "kind">): Column<Count> => ({
  header,
  cell: (count) => <span className={count[key] ? undefined : "faint"}>{count[key].toLocaleString()}</span>,
});
const COLUMNS: Column<Count>[] = [
  { header: "Kind", cell: ({ kind }) => <strong>{KIND_NAMES[kind] ?? `${capitalized(kind)}s`}</strong> },
  number("New", "added"),
  number("Updated", "updated"),
  number("Same", "unchanged"),
  number("Kept", "kept"),
];

export const changesOf = ({ counts, published, scheduled }: Report) => counts.reduce((sum, { added, updated }) => sum + added + updated, published + scheduled);

export function ReportView({ report }: { report: Report }) {
  const { counts, notes, unlistedNotes, dryRun } = report;
  return (
    <>
      <Card title={dryRun ? "What would come in" : "What came in"}>
        <Table label="Documents by kind" columns={COLUMNS} rows={counts} rowKey={({ kind }) => kind} />
      </Card>
      {notes.length > 0 && (
        <Card title="What is different" description={unlistedNotes > 0 && `${plural(unlistedNotes, "more note")} did not fit. The command line lists them all.`}>
          <ul className="import-notes">{notes.map((note) => <NoteRow key={`${note.kind} ${note.message}`} note={note} />)}</ul>
        </Card>
      )}
    </>
  );
}

function NoteRow({ note: { kind, message, count, places } }: { note: Note }) {
  const [label, tone] = NOTE_KINDS[kind];
  return (
    <li>
      <Chip tone={tone}>{label}</Chip>
      <div>
        <p>{inPlainWords(message)}</p>
        {count === 1 ? <p className="faint small">{places[0]}</p> : (
          <details className="faint small">
            <summary>{plural(count, "place")}</summary>
            <p>{places.join(", ")}{count > places.length && `, and ${(count - places.length).toLocaleString()} more`}</p>
          </details>
        )}
      </div>
    </li>
  );
}
