// Asks what to do with an edit that the server refused. After a conflict it shows both versions.

import { diffWordsWithSpace } from "diff";

import { type ApiError, noFrame, useQuery } from "../data";
import { discardRefused, type OutboxEntry, sendAgain } from "../data/outbox";
import { Button, CopyButton, Dialog, Snippet, Time } from "../kit";

interface Conflict {
  change: string;
  who: string;
  when: string;
  seq: number;
  current?: string;
}

/** Of a long stretch that both versions share, only the ends help to place a difference. */
const shortened = (text: string) => (text.length > 400 ? `${text.slice(0, 120)} … ${text.slice(-120)}` : text);

export function RefusedEdit({ entry: { typed, field }, refusal }: { entry: OutboxEntry; refusal: ApiError }) {
  const conflicts = (refusal.details.conflicts ?? []) as Conflict[];
  const [first] = conflicts;
  const read = useQuery("content_get_document", first && field ? { documentId: field.documentId } : null, { on: noFrame }).data;
  const whole = read && field && conflicts.every(({ seq }) => seq <= read.seq) ? read.fields[field.name] : undefined;
  if (!first) {
    const footer = (
      <>
        <Button onClick={discardRefused}>Discard my change</Button>
        <Button variant="primary" onClick={() => sendAgain()}>Try again</Button>
      </>
    );
    return (
      <Dialog interrupts size="md" title="Your change was not saved" description={refusal.message} footer={footer}>
        {typed && <Snippet text={typed} label="what you typed" />}
      </Dialog>
    );
  }

  const current = [whole, refusal.details.current, first.current].find((text) => typeof text === "string");
  const parts = typed !== undefined && current !== undefined ? diffWordsWithSpace(current, typed, { maxEditLength: 1_000 }) : undefined;
  const marked = (side: "added" | "removed") =>
    parts?.map((part, index) => (part[side] ? <mark key={index}>{part.value}</mark> : !part.added && !part.removed && shortened(part.value)));
  const footer = (
    <>
      <Button onClick={discardRefused}>Keep theirs</Button>
      <Button variant="primary" onClick={() => sendAgain(Math.max(...conflicts.map(({ seq }) => seq)))}>Keep mine</Button>
    </>
  );
  return (
    <Dialog interrupts size="lg" title={`${first.who} changed this too`} description="Choose which version to keep. Theirs stays in the history either way." footer={footer}>
      <div className="versions">
        <section data-tone="warning">
          <h3>Theirs <span className="faint">· {first.who}, <Time at={first.when} /></span></h3>
          <p tabIndex={0}>{marked("removed") ?? current ?? first.change}</p>
        </section>
        <section data-tone="accent">
          <h3>Yours {typed && <CopyButton text={typed} label="Copy your version" />}</h3>
          <p tabIndex={0}>{marked("added") ?? typed ?? "Your change would replace or remove theirs."}</p>
        </section>
      </div>
      {conflicts.length > 1 && (
        <ul className="soft">
          {conflicts.slice(1).map(({ who, change, current }, index) => (
            <li key={index} className="truncate">Also by {who}: {change}{current && ` (“${current}”)`}</li>
          ))}
        </ul>
      )}
    </Dialog>
  );
}
