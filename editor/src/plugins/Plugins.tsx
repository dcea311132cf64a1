// Manage → Plugins: what is installed, and dropping in a new one.

import { Puzzle } from "lucide-react";
import { useState } from "react";
import { Link, useLocation, useParams } from "wouter";

import { Screen } from "../app";
import { touchesAccess, useQuery } from "../data";
import { Card, type Column, Empty, Glyph, Loaded, Table, Time, toastError } from "../kit";
import { DropZone, FileButton } from "../media/DropZone";
import { Approval, type Candidate, inspect } from "./Approval";
import { PluginDetails } from "./PluginDetails";
import { type Plugin, PluginStatus } from "./PluginStatus";
import "./plugins.css";

export default function Plugins() {
  const { id } = useParams();
  const [, navigate] = useLocation();
  const [candidate, setCandidate] = useState<Candidate>();
  const offer = ([file]: File[]) => void (file && inspect(file).then(setCandidate, toastError));
  return (
    <DropZone className="plugins" label="Drop a plugin's zip" onFiles={offer}>
      {id ? <PluginDetails id={id} onFiles={offer} /> : <PluginList onFiles={offer} />}
      {candidate && <Approval candidate={candidate} onInstalled={(id) => navigate(`/plugins/${id}`)} onClose={() => setCandidate(undefined)} />}
    </DropZone>
  );
}

function PluginList({ onFiles }: { onFiles: (files: File[]) => void }) {
  // An error is in no frame, so it is asked for.
  const listing = useQuery("plugin_list", {}, { on: touchesAccess, everyMs: 5_000 });
  return (
    <Screen
      title="Plugins"
      description="Small programs that react to changes, run on a schedule or add tools. Each can do only what you approve."
      actions={<FileButton variant="primary" accept=".zip" onFiles={onFiles}>Install plugin</FileButton>}
    >
      <Card>
        <Loaded query={listing}>
          {({ plugins }) =>
            plugins.length > 0 ? (
              <Table label="Plugins" columns={COLUMNS} rows={plugins} rowKey={({ id }) => id} />
            ) : (
              <Empty icon={Puzzle} title="No plugins yet">Drop a zip with plugin.json and main.js here. You see what it asks for before it runs.</Empty>
            )
          }
        </Loaded>
      </Card>
    </Screen>
  );
}

const COLUMNS: Column<Plugin>[] = [
  {
    header: "Name",
    cell: ({ id, name, description, lastError }) => (
      <div className="identity">
        <Glyph icon={Puzzle} />
        <div>
          <Link href={`/plugins/${id}`} className="row-link">{name}</Link>
          <p className="truncate" data-level={lastError?.level}>{lastError?.message ?? description}</p>
        </div>
      </div>
    ),
  },
  { header: "Version", width: 100, wideOnly: true, cell: ({ version }) => <span className="faint">{version}</span> },
  { header: "Last logged call", width: 130, wideOnly: true, cell: ({ lastUsedAt }) => <span className="faint">{lastUsedAt ? <Time at={lastUsedAt} /> : "None"}</span> },
  { header: "Status", width: 144, cell: (plugin) => <PluginStatus {...plugin} /> },
];
