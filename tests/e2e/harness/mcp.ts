// The official MCP clients, behind one shape.

import assert from "node:assert/strict";
import type { TestContext } from "node:test";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as SdkTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import type { Daybook } from "./daybook.ts";

export interface McpClient {
  listTools(): Promise<{ tools: { name: string }[] }>;
  callTool(call: { name: string; arguments: Record<string, unknown> }): Promise<Record<string, unknown>>;
  getInstructions(): string | undefined;
  close(): Promise<void>;
}

export const INFO = { name: "e2e", version: "1" };
export const MODERN = { versionNegotiation: { mode: { pin: "2026-07-28" } } };

type Address = Pick<Daybook, "url" | "token">;

export function address({ url, token }: Address) {
  return [new URL("/mcp", url), { requestInit: { headers: { authorization: `Bearer ${token}` } } }] as const;
}

export const CLIENTS: Record<string, (daybook: Daybook) => Promise<McpClient>> = {
  async "the 2.x client on protocol 2026-07-28"(daybook) {
    const client = new Client(INFO, MODERN);
    await client.connect(new StreamableHTTPClientTransport(...address(daybook)));
    return client;
  },
  async "the 1.x SDK on protocol 2025-11-25"(daybook) {
    const client = new SdkClient(INFO);
    await client.connect(new SdkTransport(...address(daybook)));
    return client;
  },
};

/** An agent that uses the token until the test ends. */
export async function connectAgent(test: TestContext, daybook: Address): Promise<McpClient> {
  const client = new SdkClient(INFO);
  await client.connect(new SdkTransport(...address(daybook)));
  test.after(() => client.close());
  return client;
}

/** The result of a call that must succeed. */
export async function call<Result = object>(client: McpClient, name: string, args: Record<string, unknown>) {
  const { isError, structuredContent } = await client.callTool({ name, arguments: args });
  assert.ok(!isError, `${name} failed: ${JSON.stringify(structuredContent)}`);
  return structuredContent as Result & { seq: number };
}
