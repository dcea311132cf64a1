// /import: drop a file, see what importing it would do, confirm, and take it back if need be.

import "./importing.css";

import { CircleCheck, FileUp, Undo2 } from "lucide-react";
import { type ComponentProps, useRef, useState } from "react";

import { Screen } from "../app";
import { useCollections } from "../content/collections";
import { call, flush, refreshQueries, useCan } from "../data";
import { reversals, TakeBack } from "../history";
import { Button, Card, Checkbox, Empty, ErrorNotice, Field, Input, LinkButton, plural, Select, Spinner } from "../kit";
import { addressOf, DropZone, FileButton, sendFile } from "../media";
import { changesOf, type Report, ReportView } from "./ReportView";

interface Choices {
  collection: string;
  publish: boolean;
  overwrite: boolean;
  fetchAttachments: boolean;
  dateOrder?: "dmy" | "mdy";
  decimalMark?: "point" | "comma";
  encoding?: string;
  sourceName?: string;
}

const ENCODINGS = { "windows-1252": "Western (Windows)", macintosh: "Western (Mac)", "windows-1250": "Central European", "windows-1251": "Cyrillic", "windows-1253": "Greek", "windows-1254": "Turkish", shift_jis: "Japanese", gbk: "Chinese", "euc-kr": "Korean" };

const DEFAULTS: Choices = { collection: "", publish: false, overwrite: false, fetchAttachments: false };

const holdsEntries = ({ counts }: Report) => counts.some(({ kind }) => kind === "entry");

/** The server keeps nothing of a dry run, so the file is sent again for the real one. */
function useImport() {
  const [sent, setSent] = useState<{ share: number; dryRun: boolean }>();
  const [report, setReport] = useState<Report>();
  const [error, setError] = useState<unknown>();
  // It outlasts the report, so that the options stay put while they are being checked.
  const [hasEntries, setHasEntries] = useState(false);
  const current = useRef<AbortController>(undefined);

  function reset() {
    current.current?.abort();
    [setSent, setReport, setError].forEach((set) => set(undefined));
  }

  async function run(file: File, choices: Choices, dryRun: boolean) {
    reset();
    const { signal } = (current.current = new AbortController());
    setSent({ share: 0, dryRun });
    try {
      await flush();
      const { uploadUrl = "" } = await call("site_import", { filename: file.name, ...choices, dryRun });
      const answer = await sendFile<Report>(addressOf({ url: uploadUrl }), file, signal, (share) => setSent({ share, dryRun }));
      setReport(answer);
      setHasEntries(holdsEntries(answer));
      if (!dryRun) await refreshQueries();
    } catch (failure) {
      if (!signal.aborted) setError(failure);
    }
    if (!signal.aborted) setSent(undefined);
  }
  return { sent, report, error, hasEntries, run, reset };
}

export default function ImportScreen() {
  const [file, setFile] = useState<File>();
  const [choices, setChoices] = useState(DEFAULTS);
  const { sent, report, error, hasEntries, run, reset } = useImport();
  const isSaving = sent?.dryRun === false;

  function check(next: File | undefined, chosen: Choices) {
    setFile(next);
    setChoices(chosen);
    if (next) void run(next, chosen, true);
    else reset();
  }
  const take = ([first]: File[]) => first && check(first, DEFAULTS);

  const changes = report ? changesOf(report) : 0;
  const footer = file && (
    <>
      <Button disabled={isSaving} onClick={() => check(undefined, DEFAULTS)}>Cancel</Button>
      <Button variant="primary" busy={isSaving} disabled={!changes && !isSaving} onClick={() => void run(file, choices, false)}>
        {choices.publish ? "Import and publish" : "Import as drafts"}
      </Button>
    </>
  );
  return (
    <Screen title="Import" width="narrow" description="Bring a site or its content in from somewhere else.">
      <DropZone className="stack" label="Drop to check it" onFiles={isSaving ? undefined : take}>
        {!file && (
          <div className="import-target">
            <Empty icon={FileUp} title="Drop a file here" action={<FileButton variant="primary" onFiles={take}>Choose a file</FileButton>}>
              A zip of a static site or of a Markdown folder, a WordPress export, CSV or JSON. You see what would happen before anything is saved.
            </Empty>
          </div>
        )}
        {file && report?.dryRun === false && <Finished report={report} name={file.name} onAgain={() => check(undefined, DEFAULTS)} />}
        {file && report?.dryRun !== false && (
          <Card title={file.name} description={report && `Read as ${report.format}. ${changes ? "Nothing has been saved yet." : "The site already has all of it."}`} padded footer={footer}>
            <Options key={file.name} forEntries={hasEntries || !!error || !!choices.collection} isRefused={!!error} choices={choices} disabled={isSaving} onChange={(chosen) => check(file, chosen)} />
            <ErrorNotice error={error} />
            {sent && (
              <p className="row soft" role="status">
                <Spinner />
                {sent.share < 1 ? `Sending… ${Math.round(sent.share * 100)}%` : sent.dryRun ? "Checking everything…" : "Importing. It carries on if you leave this page."}
              </p>
            )}
          </Card>
        )}
        {report && <ReportView report={report} />}
      </DropZone>
    </Screen>
  );
}

function Options({ forEntries, isRefused, choices, disabled, onChange }: { forEntries: boolean; isRefused: boolean; choices: Choices; disabled: boolean; onChange: (choices: Choices) => void }) {
  const can = useCan();
  const collections = useCollections().data ?? [];
  const flag = (key: "publish" | "overwrite" | "fetchAttachments") => ({ disabled, checked: choices[key], onChange: () => onChange({ ...choices, [key]: !choices[key] }) });
  function typed(name: "collection" | "sourceName"): Pick<ComponentProps<"input">, "onBlur" | "onKeyDown"> {
    const choose = ({ value }: HTMLInputElement) => value.trim() !== (choices[name] ?? "") && onChange({ ...choices, [name]: value.trim() });
    return { onBlur: ({ target }) => choose(target), onKeyDown: ({ key, currentTarget }) => key === "Enter" && choose(currentTarget) };
  }
  return (
    <>
      {forEntries && (
        <Field label="Collection for entries" hint="Leave it empty to let the file decide. A new name starts a collection.">
          <Input list="import-collections" defaultValue={choices.collection} autoComplete="off" disabled={disabled} {...typed("collection")} />
        </Field>
      )}
      {(isRefused || choices.dateOrder || choices.decimalMark || choices.encoding) && (
        <div className="row wrap">
          <Field label="01/02/2024 is">
            <Select disabled={disabled} value={choices.dateOrder ?? ""} onChange={({ target }) => onChange({ ...choices, dateOrder: (["dmy", "mdy"] as const).find((order) => order === target.value) })}>
              <option value="">As its column tells</option>
              <option value="dmy">1 February</option>
              <option value="mdy">January 2</option>
            </Select>
          </Field>
          <Field label="Decimals follow">
            <Select disabled={disabled} value={choices.decimalMark ?? ""} onChange={({ target }) => onChange({ ...choices, decimalMark: (["point", "comma"] as const).find((mark) => mark === target.value) })}>
              <option value="">As the column tells</option>
              <option value="point">A point: 1,234.50</option>
              <option value="comma">A comma: 1.234,50</option>
            </Select>
          </Field>
          <Field label="Encoding">
            <Select disabled={disabled} value={choices.encoding ?? ""} onChange={({ target }) => onChange({ ...choices, encoding: target.value || undefined })}>
              <option value="">Unicode</option>
              {Object.entries(ENCODINGS).map(([name, label]) => <option key={name} value={name}>{label}</option>)}
            </Select>
          </Field>
        </div>
      )}
      {(isRefused || choices.sourceName) && (
        <Field label="Source name" hint="Keeps this site apart from another that you imported. Give the same name next time.">
          <Input defaultValue={choices.sourceName} autoComplete="off" disabled={disabled} {...typed("sourceName")} />
        </Field>
      )}
      <datalist id="import-collections">{collections.map(({ slug }) => <option key={slug} value={slug} />)}</datalist>
      {can("pages.publish", "content.publish.any", "content.publish.own") && <Checkbox label="Publish what was public" hint="Drafts and private posts stay drafts." {...flag("publish")} />}
      <Checkbox label="Replace work done here" hint="Drafts edited since an earlier import, and others with the same slug." {...flag("overwrite")} />
      {forEntries && <Checkbox label="Download attachments" hint="For a WordPress export. The old site must still be online." {...flag("fetchAttachments")} />}
    </>
  );
}

function Finished({ report, name, onAgain }: { report: Report; name: string; onAgain: () => void }) {
  const [isReverting, setReverting] = useState(false);
  const { runId, published, scheduled } = report;
  const actions = (
    <div className="row wrap">
      <LinkButton variant="primary" href={holdsEntries(report) ? "/content" : "/pages"}>See what came in</LinkButton>
      {runId && <Button icon={Undo2} onClick={() => setReverting(true)}>Revert this import</Button>}
      <Button onClick={onAgain}>Import another</Button>
    </div>
  );
  return (
    <Card>
      <Empty icon={CircleCheck} tone="success" title={`Imported ${name}`} action={actions}>
        {published + scheduled ? `${plural(published, "document")} went live${scheduled ? `, and ${scheduled.toLocaleString()} will on their dates` : ""}.` : "It is all in drafts. Publish when you are ready."}
      </Empty>
      {runId && isReverting && <TakeBack reversal={{ ...reversals.run(runId, ""), title: "Revert this import?" }} onClose={() => setReverting(false)} />}
    </Card>
  );
}
