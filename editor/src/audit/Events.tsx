// A stream of the log: its chart, its filters, and its events, newest first.

import { CalendarRange, Download, FileJson, ScrollText, SearchX, Sheet } from "lucide-react";

import { useQuery } from "../data";
import { ActorSelect, FilterChip, FilterSelect, Pager } from "../history";
import { Avatar, Button, Card, type Column, download, Empty, exactTime, Field, Input, Loaded, localTimeOf, Menu, MenuItem, Popover, Table, withCode } from "../kit";
import { useUrlState } from "../kit/url-state";
import { type Call, effectOf, isByAgent, nameOf, Outcome, OUTCOMES, POLLING, shortClient } from "./calls";
import { Chart } from "./Chart";
import { EventDialog } from "./EventDialog";

const FILTERS = ["connector", "user", "run", "document", "tool", "outcome", "since", "until"] as const;
const WHEN = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit", second: "2-digit" });

/** A filter's time may also be a date or a span such as "24h", which a `datetime-local` input cannot hold. */
const localOf = (at = "") => (at.includes("T") ? localTimeOf(at) : "");

export function Events({ stream }: { stream: "ai.mcp_connector" | "all" }) {
  const [url, setUrl] = useUrlState();
  const [connectorId, userId, runId, documentId, tool, anyOutcome, since, until] = FILTERS.map((name) => url.get(name) ?? undefined);
  const outcome = (["ok", "failed", "denied"] as const).find((known) => known === anyOutcome);
  const [cursor, opened] = [url.get("cursor") ?? undefined, Number(url.get("event"))];
  const filter = (changes: Record<string, string | undefined>) => setUrl({ cursor: undefined, event: undefined, ...changes });
  const selection = { stream, connectorId, userId, runId, documentId, tool, outcome, since, until };
  const listing = useQuery("audit_list", { ...selection, cursor }, { ...POLLING, keepPrevious: true });
  const events = listing.data?.events ?? [];

  const actors = events.flatMap((event) => [
    ...(event.connectorId ? [[`connector:${event.connectorId}`, event.connector ?? ""] as const] : []),
    ...(event.userId && stream === "all" ? [[`user:${event.userId}`, event.owner ?? ""] as const] : []),
  ]);
  const [subject, ofWhat] = runId ? [{ runId }, " of this run"] : connectorId ? [{ connectorId }, " of this connector"] : userId ? [{ userId }, " of this person"] : documentId ? [{ documentId }, " of this document"] : [{}, ""];

  function exportAs(format: "csv" | "ndjson") {
    const query = new URLSearchParams(Object.entries({ ...selection, format }).flatMap(([name, value]) => (value ? [[name, value]] : [])));
    download(`/api/v1/audit?${query}`);
  }

  const columns: Column<Call>[] = [
    { header: "When", width: 164, wideOnly: true, cell: ({ at }) => <time className="soft" dateTime={at}>{WHEN.format(new Date(at))}</time> },
    {
      header: "Who",
      width: "22%",
      wideOnly: true,
      cell: (call) => (
        <div className="identity">
          <Avatar name={call.actor} agent={isByAgent(call)} />
          <div>{call.actor}{call.client && <p>{shortClient(call.client)}</p>}</div>
        </div>
      ),
    },
    {
      header: "What",
      cell: (call) => (
        <div className="identity">
          <div>
            <button type="button" className="row-link mono" onClick={() => setUrl({ event: String(call.seq) })}>{nameOf(call)}</button>
            <p><span className="audit-actor">{call.actor} · </span>{withCode(effectOf(call))}</p>
          </div>
        </div>
      ),
    },
    { header: "Outcome", width: 92, cell: (call) => <Outcome call={call} /> },
    { header: "Event", width: 84, wideOnly: true, cell: ({ seq }) => <span className="faint mono">#{seq}</span> },
  ];
  const timeField = (label: string, name: string, value?: string) => (
    <Field label={label}>
      <Input type="datetime-local" defaultValue={localOf(value)} max="9999-12-31T23:59" onChange={({ target }) => target.validity.valid && filter({ [name]: target.value && new Date(target.value).toISOString() })} />
    </Field>
  );
  const readable = (at: string) => (localOf(at) ? exactTime(at) : at);

  return (
    <>
      <Chart title={`${stream === "all" ? "Events" : "Calls and refusals"}${ofWhat}${tool ? ", with any tool" : ""}`} subject={{ stream, ...subject }} range={url.get("chart")} since={since} onRange={(chart) => setUrl({ chart })} onStretch={(since, until) => filter({ since, until })} />
      <div className="audit-filters">
        <ActorSelect any={stream === "all" ? "Anyone" : "Any connector"} options={actors} connectorId={connectorId} userId={userId} onChange={filter} />
        <FilterSelect label="Tool" any="Any tool" options={events.flatMap(({ tool }) => (tool ? [[tool, tool] as const] : []))} value={tool} onChange={(tool) => filter({ tool })} />
        <FilterSelect label="Outcome" any="Any outcome" options={Object.entries(OUTCOMES).map(([value, { label }]) => [value, label])} value={outcome} onChange={(outcome) => filter({ outcome })} />
        <Popover label="Time" trigger={<Button icon={CalendarRange}>Time</Button>}>
          <div className="stack">{timeField("From", "since", since)}{timeField("Until", "until", until)}</div>
        </Popover>
        {since && <FilterChip label={`From ${readable(since)}`} onClear={() => filter({ since: undefined })} />}
        {until && <FilterChip label={`Until ${readable(until)}`} onClear={() => filter({ until: undefined })} />}
        {runId && <FilterChip label="One run" onClear={() => filter({ run: undefined })} />}
        {documentId && <FilterChip label="One document" onClear={() => filter({ document: undefined })} />}
        <span className="grow" />
        <Menu trigger={<Button icon={Download} disabled={!listing.data}>Export</Button>}>
          <MenuItem icon={Sheet} onSelect={() => exportAs("csv")}>CSV, for a spreadsheet</MenuItem>
          <MenuItem icon={FileJson} onSelect={() => exportAs("ndjson")}>NDJSON, one event a line</MenuItem>
        </Menu>
      </div>
      <Card>
        <Loaded query={listing}>
          {({ events, next }) => (
            <>
              {events.length > 0 ? (
                <Table label="Events" columns={columns} rows={events} rowKey={({ seq }) => seq} />
              ) : FILTERS.some((name) => url.has(name)) ? (
                <Empty icon={SearchX} title={next ? "No match among the newer events" : "No event matches"} action={<Button onClick={() => filter(Object.fromEntries(FILTERS.map((name) => [name, undefined])))}>Clear filters</Button>} />
              ) : (
                <Empty icon={ScrollText} title={next ? "No call among the newer events" : "No calls yet"}>Every call by a connector shows here, whether it read, wrote or was refused.</Empty>
              )}
              <Pager cursor={cursor} next={next} onChange={(cursor) => filter({ cursor })} />
            </>
          )}
        </Loaded>
      </Card>
      {opened > 0 && <EventDialog seq={opened} onRun={(run) => filter({ run })} onClose={() => setUrl({ event: undefined })} />}
    </>
  );
}
