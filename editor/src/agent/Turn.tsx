// One turn: what was asked, what the agent said and did, and how it ended.

import { Check, CircleAlert, Eye, GitPullRequestArrow, Undo2 } from "lucide-react";
import MarkdownIt from "markdown-it";
import { memo, useState } from "react";

import { forPeople, reversals, TakeBack } from "../history";
import { Button, capitalized, LinkButton, Notice, Spinner } from "../kit";
import { type Part, type Placed, tokensOf } from "./transcript";

// A model may repeat what a stranger wrote. An image would fetch an address unasked, and a link can hide one.
const markdown = new MarkdownIt({ html: false, breaks: true }).disable(["image", "link", "autolink", "reference"]);
const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 });

const READS: Record<string, string> = {
  get_context: "Looked at the site",
  get_guide: "Read the guide",
  site_read_document: "Read the page",
  site_get_node_html: "Read an element",
  site_read_styles: "Read the styles",
  site_render_snapshot: "Looked at the page",
  site_check: "Checked the site",
  content_get_document: "Read an entry",
  editor_get_selection: "Looked at your selection",
};

const inWords = (tool: string) => capitalized(tool.replace(/^(site|content)_/, "").replaceAll("_", " "));

export function Tokens({ parts }: { parts: Placed[] }) {
  const { input, output } = tokensOf(parts);
  if (input + output === 0) return null;
  return <span className="agent-tokens" title={`${input.toLocaleString()} read, ${output.toLocaleString()} written`}>{compact.format(input + output)} tokens</span>;
}

export function Turn({ runId, parts, isRunning }: { runId: string; parts: Placed[]; isRunning: boolean }) {
  const last = parts.at(-1)?.part;
  const isBusy = last?.kind === "step" && last.result === null;
  return (
    <article className="agent-turn">
      {parts.map(({ position, part }) => {
        if (part.kind === "prompt") return <p key={position} className="agent-prompt">{part.text}</p>;
        if (part.kind === "text") return <Words key={position} text={part.text} />;
        if (part.kind === "step") return <Step key={position} step={part} isRunning={isRunning} />;
        if (part.kind === "end") return <End key={position} runId={runId} end={part} parts={parts} />;
        return part.kind === "erased" ? <p key={position} className="faint small">This turn was erased.</p> : null;
      })}
      {isRunning && !isBusy && last?.kind !== "end" && <p className="row faint small"><Spinner />Working…</p>}
    </article>
  );
}

const Words = memo(({ text }: { text: string }) => <div className="agent-words" dangerouslySetInnerHTML={{ __html: markdown.render(text) }} />);

function Step({ step: { tool, arguments: given, result, failed, summary }, isRunning }: { step: Part<"step">; isRunning: boolean }) {
  const state = failed || (result === null && !isRunning) ? "failed" : summary ? "changed" : "read";
  const Icon = { failed: CircleAlert, changed: Check, read: Eye }[state];
  const label = { failed: `${inWords(tool)} did not work`, changed: summary, read: READS[tool] ?? inWords(tool) }[state];
  return (
    <details className="agent-step" data-state={state}>
      <summary>{result === null && isRunning ? <Spinner /> : <Icon aria-hidden />}<span>{label}</span></summary>
      {failed && summary && <p className="soft">{forPeople(summary)}</p>}
      <pre tabIndex={0}>{tool} {given}{result !== null && `\n\n→ ${result}`}</pre>
    </details>
  );
}

function End({ runId, end, parts }: { runId: string; end: Part<"end">; parts: Placed[] }) {
  const [isUndoing, setUndoing] = useState(false);
  return (
    <>
      {end.message && <Notice tone="warning">{end.message}</Notice>}
      <div className="row agent-end">
        {end.changed && <Button size="sm" icon={Undo2} onClick={() => setUndoing(true)}>Undo this turn</Button>}
        {end.proposalId && <LinkButton size="sm" icon={GitPullRequestArrow} href={`/review/${end.proposalId}`}>Review the proposal</LinkButton>}
        <span className="grow">{end.ending === "stopped" && "Stopped"}</span>
        <Tokens parts={parts} />
      </div>
      {isUndoing && <TakeBack reversal={{ ...reversals.run(runId, "the agent"), title: "Undo this turn?" }} onClose={() => setUndoing(false)} />}
    </>
  );
}
