// One connector: its grant, what it did lately, and Revoke.

import { Activity, Ban, SearchX } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";

import { Screen } from "../app";
import { command, type Query, useCan, useQuery } from "../data";
import { Avatar, Button, Card, Chip, Empty, exactTime, FormDialog, LinkButton, Loaded, Time, type Tone, withCode } from "../kit";
import { CapabilityList } from "../people/capabilities";
import { type Connector, grantOf, type Listing } from "./grants";

const STATUSES: Record<Connector["status"], [string, Tone]> = { active: ["Active", "success"], expired: ["Expired", "neutral"], revoked: ["Revoked", "danger"] };

export function ConnectorStatus({ status }: Pick<Connector, "status">) {
  const [label, tone] = STATUSES[status];
  return <Chip dot tone={tone}>{label}</Chip>;
}

export function ConnectorDetails({ id, listing }: { id: string; listing: Query<Listing> }) {
  const [isRevoking, setRevoking] = useState(false);
  const connector = listing.data?.connectors.find((connector) => connector.id === id);
  if (!connector) {
    return <Loaded query={listing}>{() => <Empty icon={SearchX} title="There is no such connector" action={<LinkButton href="/connectors">All connectors</LinkButton>} />}</Loaded>;
  }
  const { label, status, owner, createdAt, expiresAt, lastUsedAt, rate, propose } = connector;
  return (
    <Screen
      title={label}
      heading={
        <span className="row">
          <Link href="/connectors" className="crumb">MCP</Link>
          <Avatar agent name={label} size={26} />
          <span className="truncate">{label}</span>
        </span>
      }
      actions={status === "active" && <Button icon={Ban} onClick={() => setRevoking(true)}>Revoke</Button>}
    >
      <dl className="card figures">
        <div><dt>Status</dt><dd><ConnectorStatus status={status} /></dd></div>
        <div><dt>Last used</dt><dd>{lastUsedAt ? <Time at={lastUsedAt} /> : "Never"}</dd></div>
        <div><dt>Expires</dt><dd>{expiresAt ? <Time at={expiresAt} /> : "Never"}</dd></div>
        <div><dt>Calls a minute</dt><dd>{rate ? rate.toLocaleString() : "No limit"}</dd></div>
        <div><dt>Its edits</dt><dd>{propose ? "Wait for review" : "Go to the draft"}</dd></div>
      </dl>
      <Card padded title={`Access: ${grantOf(connector, listing.data?.presets ?? [])}`} description={`Added by ${owner} on ${exactTime(createdAt)}. It can never do more than they can.`}>
        <CapabilityList capabilities={connector.capabilities} />
      </Card>
      <RecentActivity connectorId={id} />
      {isRevoking && (
        <FormDialog
          danger
          title={`Revoke “${label}”?`}
          description="Its token stops working at once, for good. What it has changed stays."
          submitLabel="Revoke"
          action={() => command("connector_revoke", { connectorId: id })}
          onClose={() => setRevoking(false)}
        />
      )}
    </Screen>
  );
}

/** Every call for those who may read the audit log, and otherwise its changes. */
function RecentActivity({ connectorId }: { connectorId: string }) {
  const seesCalls = useCan()("audit.read");
  const calls = useQuery("audit_list", seesCalls ? { connectorId, limit: 20 } : null, { everyMs: 3_000 });
  const changes = useQuery("history_list", seesCalls ? null : { connectorId, limit: 20 });
  const activity: Query<{ events: { seq: number; at: string; tool: string | null; summary: string; outcome?: string }[] }> = seesCalls ? calls : changes;
  return (
    <Card
      title="Recent activity"
      actions={
        <>
          <LinkButton size="sm" href={`/history?connector=${connectorId}`}>Its changes</LinkButton>
          {seesCalls && <LinkButton size="sm" href={`/audit?connector=${connectorId}`}>All its calls</LinkButton>}
        </>
      }
    >
      <Loaded query={activity}>
        {({ events }) =>
          events.length === 0 ? (
            <Empty icon={Activity} title="Nothing yet">What this connector does shows here as it happens.</Empty>
          ) : (
            <ol className="list">
              {events.map(({ seq, at, tool, summary, outcome = "ok" }) => (
                <li key={seq}>
                  <span className="grow truncate" title={summary}><code className="soft">{tool}</code>&emsp;{withCode(summary)}</span>
                  {outcome !== "ok" && <Chip tone={outcome === "denied" ? "danger" : "warning"}>{outcome === "denied" ? "Denied" : "Failed"}</Chip>}
                  <span className="faint"><Time at={at} /></span>
                </li>
              ))}
            </ol>
          )
        }
      </Loaded>
    </Card>
  );
}
