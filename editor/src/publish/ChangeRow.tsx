// One document in the Publish dialog: who changed it, and what differs from the live version.

import { ChevronDown } from "lucide-react";
import { useState } from "react";

import { KINDS, titleOf } from "../app/documents";
import { type ToolOutput, touchesDocument, useQuery } from "../data";
import { Words } from "../history/compare/words";
import { Avatar, Button, Chip, Glyph, Loaded, Time, withCode } from "../kit";
import type { Change } from "./choice";

type Difference = ToolOutput<"history_diff">["documents"][number]["changes"][number];

const DIFFERENCES_BYTES = 12_000;
const VERBS = { added: "Added", removed: "Removed", moved: "Moved", changed: "Changed" };

interface ChangeRowProps {
  change: Change;
  isChosen: boolean;
  /** What it has to go live with. */
  neededBy?: Change;
  /** It changed after the dialog was opened. */
  isNews: boolean;
  startsOpen: boolean;
  onChoose: (isChosen: boolean) => void;
}

export function ChangeRow({ change: { document, contributors, isLive }, isChosen, neededBy, isNews, startsOpen, onChoose }: ChangeRowProps) {
  const [toggled, setToggled] = useState<boolean>();
  const isOpen = (isNews && isChosen) || (toggled ?? startsOpen);
  const { id, kind, path, livePath, status, changedAt } = document;
  const title = titleOf(document);
  const where = livePath && path && livePath !== path ? `${livePath} → ${path}` : (path ?? livePath ?? KINDS[kind].label);
  return (
    <li data-news={isNews || undefined}>
      <div className="row change-head">
        <label className="row grow">
          <input type="checkbox" aria-label={title} checked={isChosen} disabled={!!neededBy} onChange={({ target }) => onChoose(target.checked)} />
          <Glyph icon={KINDS[kind].icon} />
          <span className="grow">
            <span className="row">
              <strong className="truncate">{title}</strong>
              {status === "deleted" ? <Chip tone="danger">Goes offline</Chip> : status === "scheduled" ? <Chip tone="accent">Scheduled</Chip> : !isLive && <Chip tone="success">New</Chip>}
              {isNews && <Chip tone="warning">Just changed</Chip>}
            </span>
            <span className="faint small truncate">{where} · {neededBy ? `needed by ${titleOf(neededBy.document)}` : <Time at={changedAt} />}</span>
          </span>
        </label>
        <span className="change-people soft small">
          {contributors.slice(0, 3).map(({ name, isAgent }, index) => <Avatar key={index} name={name} agent={isAgent} size={20} />)}
          <span className="truncate" title={contributors.map(({ name }) => name).join(", ")}>{contributors.map(({ name }) => name).join(", ")}</span>
        </span>
        <Button className="icon-button" size="sm" variant="ghost" icon={ChevronDown} aria-label={`What changed in ${title}`} aria-expanded={isOpen} onClick={() => setToggled(!isOpen)} />
      </div>
      {isOpen && <Differences id={id} />}
    </li>
  );
}

function Differences({ id }: { id: string }) {
  const [maxBytes, setMaxBytes] = useState(DIFFERENCES_BYTES);
  const diff = useQuery("history_diff", { documentId: id, maxBytes }, { on: touchesDocument(id), keepPrevious: true });
  const latest = useQuery("history_list", { documentId: id, limit: 1 }, { on: touchesDocument(id) }).data?.events[0];
  return (
    <div className="differences">
      <Loaded query={diff}>
        {({ documents: [document], next }) => (
          <ul>
            {!document && <li className="faint">It is the same as the live version.</li>}
            {document && document.change !== "changed" && <li data-change={document.change}>{document.change === "added" ? "All of it is new to visitors." : "Visitors will no longer get it."}</li>}
            {document?.changes.map((difference, index) => <Line key={index} difference={difference} />)}
            {next && <li><Button size="sm" onClick={() => setMaxBytes(maxBytes * 4)}>Show more</Button></li>}
          </ul>
        )}
      </Loaded>
      {latest && <p className="faint truncate">Last, by {latest.actor.name}: {withCode(latest.summary)}</p>}
    </div>
  );
}

function Line({ difference: { change, what, property, before, after } }: { difference: Difference }) {
  return (
    <li data-change={change}>
      <span className="soft">{VERBS[change]} {withCode(what)}{property && property !== "text" && property !== "value" && ` · ${property}`}</span>
      {(before || after) && <p><Words before={before ?? ""} after={after ?? ""} /></p>}
    </li>
  );
}
