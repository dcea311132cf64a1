// Two texts as one, with what went and what came marked word by word.

import { diffLines } from "diff";
import { useMemo } from "react";

import { plural } from "../../kit";
import { wordChanges } from "./marks";

/** This much of an unchanged stretch stays on either side of a change. */
const CONTEXT = { characters: 140, lines: 3 };
const MAX_LINE_EDITS = 2_000;

interface Texts {
  before: string;
  after: string;
}

export function Words({ before, after }: Texts) {
  const parts = useMemo(() => joined(wordChanges(before, after)), [before, after]);
  return parts.map(({ value, added, removed }, index) => {
    if (added || removed) {
      const Mark = added ? "ins" : "del";
      // Line by line, so that an empty line gets no stub of a mark.
      return value.split(/(\n+)/).map((line, place) => (place % 2 === 0 && line ? <Mark key={`${index} ${place}`}>{line}</Mark> : line));
    }
    if (value.length <= 3 * CONTEXT.characters) return value;
    const head = index > 0 ? value.slice(0, CONTEXT.characters).replace(/\S*$/, "") : "";
    const tail = index < parts.length - 1 ? value.slice(-CONTEXT.characters).replace(/^\S*/, "") : "";
    return <span key={index}>{head}<span className="gap">…</span>{tail}</span>;
  });
}

type Part = Pick<ReturnType<typeof wordChanges>[number], "value" | "added" | "removed">;

/** A rewritten phrase reads as one removal and one addition, not as alternating words. */
function joined(parts: readonly Part[]): Part[] {
  const result: Part[] = [];
  let [gone, come] = ["", ""];
  const flush = () => {
    if (gone) result.push({ value: gone, removed: true, added: false });
    if (come) result.push({ value: come, removed: false, added: true });
    gone = come = "";
  };
  parts.forEach((part, index) => {
    const isBridge = part.value === " " && gone && come && index < parts.length - 1;
    if (part.added || part.removed || isBridge) {
      if (!part.added) gone += part.value;
      if (!part.removed) come += part.value;
    } else {
      flush();
      result.push(part);
    }
  });
  flush();
  return result;
}

/** A stylesheet: the lines that differ, among a few that do not. */
export function Lines({ before, after }: Texts) {
  const hunks = useMemo(() => {
    const parts = diffLines(before, after, { maxEditLength: MAX_LINE_EDITS }) ?? [{ value: before, removed: true, added: false }, { value: after, added: true, removed: false }];
    return parts.flatMap(({ value, added, removed }, index) => {
      const [previous, next] = [parts[index - 1], parts[index + 1]];
      if (added && previous?.removed) return [];
      if (added || removed) return [<div key={index} data-changed><Words before={removed ? value : ""} after={added ? value : next?.added ? next.value : ""} /></div>];
      const lines = value.split(/(?<=\n)/);
      const [head, tail] = [previous ? CONTEXT.lines : 0, next ? CONTEXT.lines : 0];
      if (lines.length <= head + tail + 1) return [<div key={index}>{value}</div>];
      return [
        <div key={index}>
          {lines.slice(0, head)}
          <div className="gap">{plural(lines.length - head - tail, "unchanged line")}</div>
          {lines.slice(lines.length - tail)}
        </div>,
      ];
    });
  }, [before, after]);
  return <div className="lines mono words">{hunks}</div>;
}
