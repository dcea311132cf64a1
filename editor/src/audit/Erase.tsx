// Erasure: the one thing that cannot be taken back, so it is always tried first.

import { useState } from "react";

import { call, command, type ToolInput, type ToolOutput } from "../data";
import { useTitleOf } from "../history";
import { Button, Card, Checkbox, ErrorNotice, Field, FormDialog, Input, Notice, plural, RadioCards, toast, useSubmit } from "../kit";

const TARGETS = [
  { value: "text", label: "A text", hint: "Wherever it occurs, such as a pasted secret", field: "Text to erase", help: "Four characters or more. It is not logged." },
  { value: "documentId", label: "A document", hint: "All that it says and has said", field: "Document", help: "Its id, as in its address in the admin, or its slug." },
  { value: "nodeId", label: "An element", hint: "Its text and attributes, with all beneath it", field: "Element", help: "Its uid." },
  { value: "userId", label: "A person", hint: "Their name and address; they are disabled", field: "Person", help: "Their email address or id." },
] as const;

const LISTED = 10;

function Affected({ id }: { id: string }) {
  const title = useTitleOf(id);
  return <li><span className="grow truncate">{title ?? id}</span><a className="link" href={`/admin/history?document=${id}`} target="_blank" rel="noreferrer">Its history</a></li>;
}

export function Erase() {
  const [kind, setKind] = useState<(typeof TARGETS)[number]["value"]>("text");
  const [trial, setTrial] = useState<{ input: ToolInput<"audit_erase">; found: ToolOutput<"audit_erase">; form: HTMLFormElement }>();
  const [isEmpty, setEmpty] = useState(false);
  const target = TARGETS.find(({ value }) => value === kind) ?? TARGETS[0];
  const { onSubmit, busy, error } = useSubmit(async (values, form) => {
    const input = { [kind]: values("target"), field: values("field") || undefined };
    const found = await call("audit_erase", { ...input, dryRun: true });
    setEmpty(found.events + found.turns === 0);
    if (found.events + found.turns > 0) setTrial({ input, found, form });
  });

  async function erase({ input, form }: NonNullable<typeof trial>) {
    const { events } = await command("audit_erase", input);
    form.reset();
    toast(`Erased from ${plural(events, "event")}`);
  }

  return (
    <>
      <Card title="Erase from the log" description="Removes personal data or a secret from every version, the live site included. Backups and exports keep it.">
        <div className="card-body"><RadioCards label="What to erase" options={TARGETS} value={kind} onChange={setKind} /></div>
        <form key={kind} onSubmit={onSubmit} onChange={() => setEmpty(false)}>
          <div className="card-body stack erase-target">
            <Field label={target.field} hint={target.help}><Input name="target" required autoComplete="off" spellCheck={false} /></Field>
            {kind === "documentId" && <Field label="Only this field" hint="Leave it empty for the whole document."><Input name="field" autoComplete="off" /></Field>}
            <ErrorNotice error={error} />
            {isEmpty && <div role="status"><Notice>No event holds it, so there is nothing to erase.</Notice></div>}
          </div>
          <div className="card-footer">
            <span className="faint grow">Nothing is erased until you confirm.</span>
            <Button type="submit" variant="primary" busy={busy}>Find what would go</Button>
          </div>
        </form>
      </Card>
      {trial && (
        <FormDialog danger title="Erase it for good?" submitLabel="Erase for good" action={() => erase(trial)} onClose={() => setTrial(undefined)}>
          <Notice tone="warning">
            This rewrites <strong>{plural(trial.found.events, "event")}</strong>
            {trial.found.documentIds.length > 0 && <> and <strong>{plural(trial.found.documentIds.length, "document")}</strong></>}
            {trial.found.turns > 0 && <>, and removes <strong>{plural(trial.found.turns, "turn")}</strong> from conversations with the agent</>}. Other writes wait until it is done.
          </Notice>
          {trial.found.documentIds.length > 0 && <ul className="card list">{trial.found.documentIds.slice(0, LISTED).map((id) => <Affected key={id} id={id} />)}</ul>}
          <Checkbox required label="I understand that no restore or revert can bring it back" />
        </FormDialog>
      )}
    </>
  );
}
