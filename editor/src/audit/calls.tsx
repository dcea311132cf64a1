// How an event of the log is shown. Its names and arguments are other people's text.

import type { ToolOutput } from "../data";
import { Chip, type Tone } from "../kit";

export type Call = ToolOutput<"audit_list">["events"][number];

/** Reads and refusals change nothing, so no frame announces them. */
export const POLLING = { everyMs: 3_000 };

export const OUTCOMES: Record<Call["outcome"], { label: string; tone: Tone }> = {
  ok: { label: "OK", tone: "success" },
  failed: { label: "Failed", tone: "warning" },
  denied: { label: "Denied", tone: "danger" },
};

const ERRORS: Record<NonNullable<Call["error"]>, string> = {
  invalid_input: "Its arguments were not valid",
  not_found: "What it named was not found",
  forbidden: "It was not allowed",
  conflict: "It conflicted with another change",
  too_large: "It was over a size limit",
  rate_limited: "It was over its rate budget",
  unavailable: "Something it needed was unavailable",
};

export const isByAgent = ({ type }: Call) => type.endsWith(".called");
export const nameOf = ({ tool, type }: Call) => tool ?? type;
export const effectOf = ({ summary, error }: Call) => summary || (error ? ERRORS[error] : "Read only");

/** In order: Edge also calls itself Chrome, and Chrome Safari. */
const BROWSERS = [["Edg", "Edge"], ["Firefox", "Firefox"], ["Chrome", "Chrome"], ["Safari", "Safari"]] as const;

/** Every browser's name for itself starts alike, so cut short it says nothing. */
export function shortClient(client: string): string {
  return (client.startsWith("Mozilla/") && BROWSERS.find(([mark]) => client.includes(mark))?.[1]) || client;
}

export function Outcome({ call }: { call: Call }) {
  const { label, tone } = OUTCOMES[call.outcome];
  return <Chip dot tone={tone}>{label}</Chip>;
}

function parsed(text: string): object | undefined {
  try {
    return Object(JSON.parse(text));
  } catch {
    // The log cut them short.
    return undefined;
  }
}

export function Arguments({ call }: { call: Call }) {
  if (!call.arguments) return <p className="faint">No arguments</p>;
  const named = parsed(call.arguments);
  if (!named) return <pre className="arguments">{call.arguments}</pre>;
  return (
    <dl className="arguments mono">
      {Object.entries(named).map(([name, value]) => (
        <div key={name}><dt>{name}</dt><dd>{typeof value === "string" ? value : JSON.stringify(value)}</dd></div>
      ))}
    </dl>
  );
}
