// What a plugin asks for, and approving it.

import { call, command, type ToolOutput, useSession } from "../data";
import { Chip, FormDialog, Notice } from "../kit";
import { CapabilityList } from "../people/capabilities";

/** Stays under the limit on a request once it is base64. */
const ZIP_BYTES = 11 << 20;

type Requested = ToolOutput<"plugin_inspect">["plugin"];
export type Candidate = ToolOutput<"plugin_inspect"> & { zip: string };

export async function inspect(file: File): Promise<Candidate> {
  if (file.size > ZIP_BYTES) throw new Error(`A plugin's zip is limited to ${ZIP_BYTES >> 20} MB.`);
  const zip = btoa(Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
  return { ...(await call("plugin_inspect", { zip })), zip };
}

export function Approval({ candidate, onInstalled, onClose }: { candidate: Candidate; onInstalled: (id: string) => void; onClose: () => void }) {
  const { plugin, replaces, zip } = candidate;
  const held: string[] = useSession().capabilities;
  const lacking = plugin.capabilities.filter((capability) => !held.includes(capability));
  const added = replaces ? (["capabilities", "hosts"] as const).flatMap((list) => plugin[list].filter((item) => !replaces[list].includes(item))) : [];
  return (
    <FormDialog
      size="md"
      title={replaces ? `Update “${plugin.name}” from ${replaces.version} to ${plugin.version}?` : `Install “${plugin.name}” ${plugin.version}?`}
      description={plugin.description}
      submitLabel={replaces ? "Approve and update" : "Approve and install"}
      action={async () => onInstalled((await command("plugin_install", { zip })).pluginId)}
      onClose={onClose}
    >
      <Grant {...plugin} />
      {added.length > 0 && <Notice tone="warning">New in this version: {added.join(", ")}.</Notice>}
      {plugin.hosts.length > 0 && <Notice>It can send whatever it may read, and its settings, to these hosts.</Notice>}
      {lacking.length > 0 && <Notice tone="danger">You cannot approve what you do not hold yourself: {lacking.join(", ")}.</Notice>}
    </FormDialog>
  );
}

export function Grant({ capabilities, hosts, schedules, tools }: Requested) {
  return (
    <>
      {/* It follows from the others, and its label is about agents. */}
      <CapabilityList capabilities={capabilities.filter((capability) => capability !== "ai.tools.write")} />
      <dl className="facts">
        <div>
          <dt>Network</dt>
          <dd className="capability-chips">{hosts.length > 0 ? hosts.map((host) => <Chip key={host} tone="warning">{host}</Chip>) : "None"}</dd>
        </div>
        {schedules.length > 0 && (
          <div>
            <dt>Schedules</dt>
            <dd>{schedules.map(({ name, every }) => `${name}, every ${every}`).join("; ")}</dd>
          </div>
        )}
        {tools.length > 0 && (
          <div>
            <dt>Adds tools</dt>
            <dd className="plugin-tools">
              {tools.map(({ name, description, writes, capabilities: needed }) => (
                <div key={name}>
                  <code>{name}</code> <Chip>{writes ? "Writes" : "Reads"}</Chip>
                  <p className="soft">{description}</p>
                  <p className="faint small">{needed.length > 0 ? `For callers who hold ${needed.join(", ")}.` : "For everyone with an account or a token."}</p>
                </div>
              ))}
            </dd>
          </div>
        )}
      </dl>
    </>
  );
}
