// The official clients get in by OAuth, with consent in a browser; they refresh, edit, and are cut off by Revoke.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { test, type TestContext } from "node:test";
import { fileURLToPath } from "node:url";

import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { UnauthorizedError as SdkUnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as SdkTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Page } from "playwright-core";

import { assertAccessible, newVisitor } from "./harness/admin.ts";
import { launchBrowser } from "./harness/browser.ts";
import { type Daybook, EMAIL, PASSWORD, startDaybook } from "./harness/daybook.ts";
import { call, INFO, type McpClient, MODERN } from "./harness/mcp.ts";
import { listen } from "./harness/mock.ts";
import { skipWithout } from "./harness/skip.ts";

const PYTHON = fileURLToPath(new URL("python/.venv/bin/python", import.meta.url));

/** What an app keeps between the steps of OAuth, in the shape that both TypeScript clients ask for. */
function newApp(name: string, redirectUrl: string) {
  function slot<Value>() {
    let kept: Value;
    return [() => kept, (value: Value) => void (kept = value)] as const;
  }
  const [clientInformation, saveClientInformation] = slot<{ client_id: string }>();
  const [tokens, saveTokens] = slot<{ access_token: string; token_type: string; refresh_token?: string } | undefined>();
  const [codeVerifier, saveCodeVerifier] = slot<string>();
  const [consentUrl, redirectToAuthorization] = slot<URL>();
  const clientMetadata = { client_name: name, redirect_uris: [redirectUrl], grant_types: ["authorization_code", "refresh_token"] };
  const invalidateCredentials = () => saveTokens(undefined);
  return { redirectUrl, clientMetadata, clientInformation, saveClientInformation, tokens, saveTokens, codeVerifier, saveCodeVerifier, consentUrl, redirectToAuthorization, invalidateCredentials };
}

interface Library {
  connect(): Promise<McpClient>;
  finish(callback: URLSearchParams): Promise<void>;
  Unauthorized: new () => Error;
}

const LIBRARIES: Record<string, (url: URL, authProvider: ReturnType<typeof newApp>) => Library> = {
  "The 2.x client": (url, authProvider) => ({
    async connect() {
      const client = new Client(INFO, MODERN);
      await client.connect(new StreamableHTTPClientTransport(url, { authProvider }));
      return client;
    },
    finish: (callback) => new StreamableHTTPClientTransport(url, { authProvider }).finishAuth(callback),
    Unauthorized: UnauthorizedError,
  }),
  "The 1.x SDK": (url, authProvider) => ({
    async connect() {
      const client = new SdkClient(INFO);
      await client.connect(new SdkTransport(url, { authProvider }));
      return client;
    },
    finish: (callback) => new SdkTransport(url, { authProvider }).finishAuth(callback.get("code") ?? ""),
    Unauthorized: SdkUnauthorizedError,
  }),
};

async function arrive(page: Page, consentUrl: string, name: string) {
  await page.goto(consentUrl);
  await page.getByLabel("Email").fill(EMAIL);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByRole("heading", { name: `Connect ${name}?` }).waitFor();
}

/** Gives what the client's callback was told. */
async function answer(page: Page, button: "Allow" | "Deny") {
  const returned = page.waitForRequest((request) => new URL(request.url()).pathname.endsWith("/callback"));
  await page.getByRole("button", { name: button }).click();
  return new URL((await returned).url()).searchParams;
}

function connectorNamed(daybook: Daybook, name: string) {
  const { connectors } = JSON.parse(daybook.run("call", "connector_list")) as { connectors: { id: string; label: string; propose: boolean }[] };
  const [connector, ...others] = connectors.filter(({ label }) => label === name);
  assert.ok(connector && others.length === 0);
  return connector;
}

async function newCallback(test: TestContext) {
  return `${await listen(test, (_, response) => response.end("You can close this tab."))}/callback`;
}

test("OAuth", async (test) => {
  const browser = await launchBrowser(test);
  if (!browser) return;
  const daybook = await startDaybook(test);

  for (const [name, library] of Object.entries(LIBRARIES)) {
    await test.test(`${name} connects, refreshes, edits and is cut off`, async (test) => {
      const app = newApp(name, await newCallback(test));
      const { connect, finish, Unauthorized } = library(new URL("/mcp", daybook.url), app);
      await assert.rejects(connect(), Unauthorized);
      const page = await newVisitor(test, browser, daybook);
      await arrive(page, app.consentUrl().href, name);
      await page.getByText(app.redirectUrl).waitFor();
      await page.getByRole("radio", { name: /^Designer/ }).check();
      await finish(await answer(page, "Allow"));

      const client = await connect();
      test.after(() => client.close());
      const first = app.tokens();
      assert.ok(first);
      app.saveTokens({ ...first, access_token: "imcp_expired" });
      await call(client, "site_add_page", { title: name });
      assert.notEqual(app.tokens()?.refresh_token, first.refresh_token);

      daybook.run("token", "revoke", connectorNamed(daybook, name).id);
      await assert.rejects(call(client, "site_add_page", { title: "Too late" }), Unauthorized);
    });
  }

  await test.test("The Python client connects, refreshes, edits and is cut off", async (test) => {
    if (!existsSync(PYTHON)) return skipWithout(test, "Python's mcp package", "scripts/test installs it");
    const python = spawn(PYTHON, [fileURLToPath(new URL("python/client.py", import.meta.url)), `${daybook.url}/mcp`], { stdio: ["pipe", "pipe", "inherit"] });
    test.after(() => python.kill());
    const lines = createInterface(python.stdout)[Symbol.asyncIterator]();
    async function reply(line?: string) {
      if (line) python.stdin.write(`${line}\n`);
      return String((await lines.next()).value);
    }

    const page = await newVisitor(test, browser, daybook);
    await arrive(page, await reply(), "Python agent");
    await page.getByRole("radio", { name: /^Designer/ }).check();
    await answer(page, "Allow");
    assert.deepEqual([await reply(), await reply("refresh"), await reply("From Python")], ["connected", "refreshed", "from-python"]);

    daybook.run("token", "revoke", connectorNamed(daybook, "Python agent").id);
    assert.match(await reply("Too late"), /^http:/, "it should ask for consent again");
    assert.doesNotMatch(daybook.run("call", "site_list_documents"), /Too late/);
  });

  await test.test("On the admin's own host, a person denies an app, then lets it propose", async (test) => {
    const split = await startDaybook(test);
    await split.stop();
    await split.start("--admin-url", split.url.replace("127.0.0.1", "localhost"));
    const name = "<b>Bold</b> & co";
    const app = newApp(name, await newCallback(test));
    await assert.rejects(new SdkClient(INFO).connect(new SdkTransport(new URL("/mcp", split.url), { authProvider: app })));
    const page = await newVisitor(test, browser, split);
    await arrive(page, app.consentUrl().href, name);
    assert.equal(new URL(page.url()).hostname, "localhost");
    await page.getByRole("button", { name: "Allow" }).waitFor();
    await assertAccessible(page);
    assert.equal((await answer(page, "Deny")).get("error"), "access_denied");
    await page.waitForURL(/callback/);

    await page.goto(app.consentUrl().href.replace("callback", "elsewhere"));
    await page.getByText("is not one that this client registered").waitFor();

    await page.goto(app.consentUrl().href);
    await page.getByRole("switch", { name: /^Propose mode/ }).check();
    assert.equal((await answer(page, "Allow")).get("iss"), split.url);
    assert.ok(connectorNamed(split, name).propose);
  });
});
