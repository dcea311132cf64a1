// A new connector's token, inside what each client wants pasted. This is the only time that it is shown.

import { Button, Chip, Dialog, Notice, Snippet, Tabs } from "../kit";
import type { Connector } from "./grants";

const json = (value: object) => JSON.stringify(value, null, 2);

function setUps(url: string, token: string) {
  const headers = { Authorization: `Bearer ${token}` };
  // Claude Desktop's file only starts local programs, so mcp-remote is the bridge. It breaks arguments at spaces.
  const bridge = ["-y", "mcp-remote", url, "--header", "X-API-Key:${DAYBOOK_TOKEN}", ...(url.startsWith("http:") ? ["--allow-http"] : [])];
  return [
    { client: "Claude Code", how: "Run this in a terminal.", text: `claude mcp add --transport http daybook ${url} --header "Authorization: Bearer ${token}"` },
    {
      client: "Claude Desktop",
      how: "Add this to claude_desktop_config.json (Settings → Developer → Edit Config), then restart Claude. It needs Node.js.",
      text: json({ mcpServers: { daybook: { command: "npx", args: bridge, env: { DAYBOOK_TOKEN: token } } } }),
    },
    { client: "Cursor", how: "Add this to ~/.cursor/mcp.json.", text: json({ mcpServers: { daybook: { url, headers } } }) },
    { client: "Codex", how: "Add this to ~/.codex/config.toml.", text: `[mcp_servers.daybook]\nurl = "${url}"\nhttp_headers = { Authorization = "Bearer ${token}" }` },
    { client: "VS Code", how: "Run “MCP: Open User Configuration” and add this.", text: json({ servers: { daybook: { type: "http", url, headers } } }) },
    { client: "Token only", how: `Send it to ${url} as “Authorization: Bearer” or “X-API-Key”.`, text: token },
  ];
}

interface ClientSetUpProps {
  mcpUrl: string;
  token: string;
  connector?: Connector;
  onClose: () => void;
}

export function ClientSetUp({ mcpUrl, token, connector, onClose }: ClientSetUpProps) {
  const tabs = setUps(mcpUrl, token).map(({ client, how, text }) => ({
    value: client,
    label: client,
    content: (
      <div className="field">
        <p className="soft">{how}</p>
        <Snippet text={text} label={`the set-up for ${client}`} />
      </div>
    ),
  }));
  const footer = (
    <>
      <span className="row grow" role="status">
        {connector?.lastUsedAt ? <Chip dot tone="success">Connected</Chip> : <Chip dot>Waiting for its first call</Chip>}
      </span>
      <Button variant="primary" onClick={onClose}>Done</Button>
    </>
  );
  return (
    <Dialog size="md" title={`Connect ${connector?.label ?? "your agent"}`} footer={footer}>
      <Tabs label="Client" tabs={tabs} />
      <Notice tone="warning">Copy it now. The token is shown only this once.</Notice>
    </Dialog>
  );
}
