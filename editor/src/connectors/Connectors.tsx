// AI → MCP: the connectors through which agents reach the site.

import { Plug, Plus } from "lucide-react";
import { useState } from "react";
import { Link, useLocation, useParams } from "wouter";

import { Screen, useCommands } from "../app";
import { type ToolOutput, useQuery, useSession } from "../data";
import { Avatar, Card, Chip, type Column, Empty, LinkButton, Loaded, LongTable, Snippet, Switch, Time } from "../kit";
import { ClientSetUp } from "./ClientSetUp";
import { ConnectorDetails, ConnectorStatus } from "./ConnectorDetails";
import { type Connector, grantOf, type Listing } from "./grants";
import { NewConnector } from "./NewConnector";

export default function Connectors() {
  const { id } = useParams();
  const [, navigate] = useLocation();
  const { site } = useSession();
  const [created, setCreated] = useState<ToolOutput<"connector_create">>();
  const [showsAll, setShowsAll] = useState(false);
  // A connector's reads are in no frame, so its last use is asked for.
  const listing = useQuery("connector_list", {}, { everyMs: created ? 2_000 : 5_000 });
  useCommands([{ label: "New connector", icon: Plus, run: () => navigate("/connectors/new") }]);
  if (id && id !== "new") return <ConnectorDetails id={id} listing={listing} />;

  const connectors = listing.data?.connectors ?? [];
  const hasEnded = connectors.some(({ status }) => status !== "active");
  return (
    <Screen
      title="MCP"
      description="Let Claude, Cursor, Codex and other agents work on this site. Every call is logged, and their edits can be undone."
      actions={<LinkButton href="/connectors/new" variant="primary" icon={Plus}>New connector</LinkButton>}
    >
      <Card
        title="Connectors"
        actions={hasEnded && <Switch label="Show revoked and expired" checked={showsAll} onChange={({ target }) => setShowsAll(target.checked)} />}
      >
        <Loaded query={listing}>
          {({ presets }) => {
            const rows = connectors.filter(({ status }) => showsAll || status === "active").reverse();
            if (rows.length > 0) return <LongTable label="Connectors" columns={columns(presets)} rows={rows} rowKey={({ id }) => id} />;
            return (
              <Empty icon={Plug} tone="agent" title="No agent is connected" action={<LinkButton href="/connectors/new">Connect an agent</LinkButton>}>
                A connector gives one agent its own token, with only the rights that you choose.
              </Empty>
            );
          }}
        </Loaded>
      </Card>
      <Card padded title="Server address" description="Paste it into Claude, ChatGPT, Cursor or VS Code, and approve the app when it sends you back here.">
        <Snippet text={`${site.url}/mcp`} label="the server address" />
      </Card>
      {id === "new" && listing.data && <NewConnector presets={listing.data.presets} onCreated={setCreated} onClose={() => navigate("/connectors", { replace: true })} />}
      {created && <ClientSetUp {...created} connector={connectors.find(({ id }) => id === created.connectorId)} onClose={() => setCreated(undefined)} />}
    </Screen>
  );
}

const columns = (presets: Listing["presets"]): Column<Connector>[] => [
  {
    header: "Name",
    cell: ({ id, label, owner }) => (
      <div className="identity">
        <Avatar agent name={label} size={28} />
        <div>
          <Link href={`/connectors/${id}`} className="row-link">{label}</Link>
          <p>Added by {owner}</p>
        </div>
      </div>
    ),
  },
  { header: "Access", width: 190, wideOnly: true, cell: (connector) => <span className="row">{grantOf(connector, presets)}{connector.propose && <Chip tone="agent">Proposes</Chip>}</span> },
  { header: "Last used", width: 130, wideOnly: true, cell: ({ lastUsedAt }) => <span className="faint">{lastUsedAt ? <Time at={lastUsedAt} /> : "Never"}</span> },
  { header: "Expires", width: 130, wideOnly: true, cell: ({ expiresAt }) => <span className="faint">{expiresAt ? <Time at={expiresAt} /> : "Never"}</span> },
  { header: "Status", width: 104, cell: (connector) => <ConnectorStatus {...connector} /> },
];
