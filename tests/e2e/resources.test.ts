// An agent hears when someone else changes a page, over HTTP and over stdio.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as SdkStdioTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

import { BINARY, type Daybook, startDaybook } from "./harness/daybook.ts";
import { address, call, INFO, MODERN } from "./harness/mcp.ts";

const overStdio = ({ folder, token }: Daybook) => ({ command: BINARY, args: ["mcp"], cwd: folder, env: { DAYBOOK_TOKEN: token } });

const TRANSPORTS = {
  HTTP: (daybook: Daybook) => new StreamableHTTPClientTransport(...address(daybook)),
  stdio: (daybook: Daybook) => new StdioClientTransport(overStdio(daybook)),
};

function revokeAll(daybook: Daybook) {
  const { connectors } = JSON.parse(daybook.run("call", "connector_list")) as { connectors: { id: string }[] };
  for (const { id } of connectors) daybook.run("token", "revoke", id);
}

for (const [name, transport] of Object.entries(TRANSPORTS)) {
  test(`over ${name}, an agent hears of changes to what it watches until it is revoked`, { timeout: 60_000 }, async (test) => {
    const daybook = await startDaybook(test);
    const asOwner = (tool: string, input: object) => daybook.run("call", tool, JSON.stringify(input));
    const client = new Client(INFO, MODERN);
    await client.connect(transport(daybook));
    test.after(() => client.close());
    const menu = await call<{ rootNodeId: string }>(client, "site_add_page", { title: "Menu" });
    const about = await call<{ rootNodeId: string }>(client, "site_add_page", { title: "About" });

    const heard: string[] = [];
    const styled = new Promise<void>((resolve) => {
      client.setNotificationHandler("notifications/resources/updated", ({ params: { uri } }) => {
        heard.push(uri);
        if (uri === "daybook://styles") resolve();
      });
    });
    const listChanged = new Promise((resolve) => client.setNotificationHandler("notifications/resources/list_changed", resolve));
    const watched = ["daybook://pages/menu", "daybook://styles"];
    const subscription = await client.listen({ resourcesListChanged: true, resourceSubscriptions: [...watched, "file:///other"] });
    assert.deepEqual(subscription.honoredFilter.resourceSubscriptions, watched);

    asOwner("site_insert_html", { parentId: about.rootNodeId, html: "<p>Unwatched</p>" });
    asOwner("site_insert_html", { parentId: menu.rootNodeId, html: "<p>Chai</p>" });
    asOwner("site_apply_css", { css: "p{color:teal}" });
    await styled;
    assert.deepEqual(heard, watched);
    assert.match(JSON.stringify(await client.readResource({ uri: "daybook://pages/menu" })), /Chai/);
    asOwner("site_add_page", { title: "Contact" });
    await listChanged;

    revokeAll(daybook);
    await subscription.closed;
    await assert.rejects(client.readResource({ uri: "daybook://pages/menu" }));
  });
}

test("daybook mcp gives a client of the 2025 revisions a token's rights, and no more", async (test) => {
  const daybook = await startDaybook(test);
  assert.throws(() => daybook.run("mcp"), /DAYBOOK_TOKEN/);
  assert.throws(() => daybook.run("mcp", "--token", "imcp_wrong"), /not known/);
  const client = new SdkClient(INFO);
  await client.connect(new SdkStdioTransport(overStdio({ ...daybook, token: daybook.run("token", "create", "--label", "Reader") })));
  test.after(() => client.close());

  assert.ok((await client.listTools()).tools.every(({ annotations }) => annotations?.readOnlyHint));
  await call(client, "get_context", {});
  await assert.rejects(call(client, "site_add_page", { title: "Menu" }), /forbidden/);
  assert.match(daybook.run("log", "--stream", "ai.mcp_connector", "--json"), /"tool":"site_add_page".*"denied"/);
  revokeAll(daybook);
  await assert.rejects(call(client, "get_context", {}), /revoked/);
});
