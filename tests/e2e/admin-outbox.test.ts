// The outbox never loses typing. The app runs from `npm run dev` here, so that a test can call `send` as a screen does.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { test, type TestContext } from "node:test";
import { fileURLToPath } from "node:url";

import type { Page } from "playwright-core";

import { assertAccessible, signIn } from "./harness/admin.ts";
import { launchBrowser } from "./harness/browser.ts";
import { EMAIL, PASSWORD, startDaybook } from "./harness/daybook.ts";
import { call, connectAgent } from "./harness/mcp.ts";

const EDITOR = fileURLToPath(new URL("../../editor", import.meta.url));
const DATA = `(await import("/admin/src/data/index.ts"))`;
const WRITES = /\/tools\/site_(insert_html|update_node_props)/;

async function startVite(t: TestContext, daybookUrl: string): Promise<string> {
  const env = { ...process.env, DAYBOOK_URL: daybookUrl, NO_COLOR: "1" };
  const command = ["node_modules/vite/bin/vite.js", "--host", "127.0.0.1", "--port", "0"];
  const vite = spawn(process.execPath, command, { cwd: EDITOR, env, stdio: ["ignore", "pipe", "ignore"] });
  t.after(() => vite.kill());
  for await (const line of createInterface(vite.stdout)) {
    const url = /http:\/\/[\d.:]+/.exec(line)?.[0];
    if (url) return url;
  }
  throw new Error("Vite did not start. Run `scripts/install-packages editor`.");
}

const send = (page: Page, tool: string, input: object, options: object) =>
  page.evaluate(`(async () => void ${DATA}.send(...${JSON.stringify([tool, input, options])}))()`);
const flush = (page: Page) => page.evaluate(`(async () => ${DATA}.flush())()`);
const status = (page: Page, text: string) => page.getByRole("navigation").getByText(text, { exact: true }).waitFor();

test("the outbox", async (t) => {
  const browser = await launchBrowser(t);
  if (!browser) return;
  const daybook = await startDaybook(t);
  const agent = await connectAgent(t, daybook);
  const context = await browser.newContext({ baseURL: await startVite(t, daybook.url), reducedMotion: "reduce" });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  await signIn(page);

  /** A new page with one paragraph, as a user has just read it. */
  async function paragraph(text: string) {
    const { rootNodeId } = await call<{ rootNodeId: string }>(agent, "site_add_page", { title: `Page ${++pages}` });
    const { nodeIds: [nodeId], seq } = await call<{ nodeIds: string[] }>(agent, "site_insert_html", { parentId: rootNodeId, html: `<p>${text}</p>` });
    const html = async () => (await call<{ html: string }>(agent, "site_get_node_html", { nodeId: rootNodeId })).html;
    return {
      append: (tab: Page, text: string) => send(tab, "site_insert_html", { parentId: rootNodeId, html: `<p>${text}</p>` }, { baseSeq: seq }),
      type: (text: string, options = {}) => send(page, "site_update_node_props", { nodeId, patch: { text } }, { baseSeq: seq, typed: text, ...options }),
      agentTypes: (text: string) => call(agent, "site_update_node_props", { nodeId, patch: { text } }),
      agentDeletesPage: () => call(agent, "site_delete_page", { pageId: `page-${pages}` }),
      texts: async () => [...(await html()).matchAll(/<p [^>]*>([^<]*)/g)].map((match) => match[1]),
    };
  }
  let pages = 0;

  await t.test("keeps commands in order across a crash of the server and a reload", async () => {
    const { append, texts } = await paragraph("one");
    await daybook.stop();
    for (const word of ["two", "three"]) await append(page, word);
    await status(page, "Offline");
    await assert.rejects(flush(page), /not saved yet/);
    await page.reload();
    await page.getByText("Daybook cannot be reached").waitFor();
    await daybook.start();

    await status(page, "Saved");
    await append(page, "four");
    await flush(page);
    assert.deepEqual(await texts(), ["one", "two", "three", "four"]);
  });

  await t.test("counts a command once when its answer is lost", async () => {
    const { append, texts } = await paragraph("one");
    await page.route(WRITES, (route) => route.fetch().then(() => route.abort()), { times: 1 });
    const isAnswered = page.waitForResponse(WRITES);
    await append(page, "two");
    await isAnswered;
    await flush(page);
    assert.deepEqual(await texts(), ["one", "two"]);
  });

  await t.test("sends what a closed tab left behind", async () => {
    const { append, texts } = await paragraph("one");
    const other = await context.newPage();
    await other.route(WRITES, (route) => route.abort());
    await other.goto("/admin/");
    await status(other, "Saved");
    await append(other, "two");
    await status(other, "Offline");
    const isAnswered = page.waitForResponse(WRITES);
    await other.close();
    await isAnswered;
    assert.deepEqual(await texts(), ["one", "two"]);
  });

  await t.test("lets edits build on each other, and keeps what someone else typed meanwhile", async () => {
    const { type, agentTypes, texts } = await paragraph("Green tea is served daily at noon");
    await agentTypes("Jasmine tea is served daily at noon");
    for (const end of ["f", "fo", "four"]) await type(`Green tea is served daily at ${end}`);
    await flush(page);
    assert.deepEqual(await texts(), ["Jasmine tea is served daily at four"]);
  });

  for (const [choice, kept] of [["Keep mine", "Open at eleven"], ["Keep theirs", "Open at ten"]] as const) {
    await t.test(`shows both sides of a conflict, and “${choice}” does so`, async () => {
      const { type, agentTypes, texts } = await paragraph("Open at nine");
      await agentTypes("Open at ten");
      await type("Open at eleven", { coalesce: "text" });
      const dialog = page.getByRole("dialog", { name: "Agent changed this too" });
      await dialog.getByText("Open at ten").waitFor();
      await dialog.getByText("Open at eleven").waitFor();
      await assertAccessible(page);
      await dialog.getByRole("button", { name: choice }).click();
      await flush(page);
      assert.deepEqual(await texts(), [kept]);
    });
  }

  await t.test("hands back typing that has nowhere to go", async () => {
    const { type, agentDeletesPage } = await paragraph("Draft");
    await agentDeletesPage();
    await type("An hour of writing");
    await page.getByRole("dialog").getByText("An hour of writing").waitFor();
    // The user may still be typing, and a space must press nothing.
    await page.locator("[role=dialog]:focus").waitFor();
    await page.getByRole("button", { name: /Discard my change|Keep theirs/ }).click();
    await status(page, "Saved");
  });

  await t.test("holds typing through the end of a sign-in", async () => {
    const { type, texts } = await paragraph("Draft");
    await context.clearCookies();
    await type("Written while signed out");
    assert.equal(await page.getByLabel("Email").inputValue(), EMAIL);
    const isSaved = page.waitForResponse((response) => WRITES.test(response.url()) && response.ok());
    await page.getByLabel("Password").fill(PASSWORD);
    await page.keyboard.press("Enter");
    await isSaved;
    assert.deepEqual(await texts(), ["Written while signed out"]);
  });
});
