// Plugins in the admin, and beside everyone else who can edit a page.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { assertAccessible, button, newVisitor, openAdmin, signIn } from "./harness/admin.ts";
import { launchBrowser } from "./harness/browser.ts";
import { assertEqualsServer, hasStatus, onCanvas, openPage, shows, typeIn, WINDOW } from "./harness/canvas.ts";
import { startDaybook } from "./harness/daybook.ts";
import { call, connectAgent } from "./harness/mcp.ts";
import { scriptedModel } from "./harness/model.ts";
import { eventually } from "./harness/waiting.ts";
import { zipOf } from "./harness/zip.ts";

const EXAMPLES = fileURLToPath(new URL("../../examples/plugins", import.meta.url));

test("an owner approves a zip, gives it a secret, reads its log, and disables and removes it", async (t) => {
  const admin = await openAdmin(t, WINDOW);
  if (!admin) return;
  const { page, agent } = admin;
  const settings = [{ name: "key", label: "API key", secret: true, required: true }];
  const manifest = { name: "Greeter", version: "1.0", capabilities: ["site.read"], hosts: ["api.example.test"], settings };
  const code = "export function onEvent({ summary }, cms) { console.log(summary, cms.settings.key); throw new Error('<b>No luck</b>'); }";
  const upload = (files: Record<string, string>) => page.locator("input[type=file]").setInputFiles({ name: "greeter.zip", mimeType: "application/zip", buffer: zipOf(files) });

  await page.getByRole("link", { name: "Plugins" }).click();
  await page.getByText("No plugins yet").waitFor();
  await upload({ "main.js": code });
  await page.getByText("has no plugin.json").waitFor();
  await upload({ "greeter/plugin.json": JSON.stringify(manifest), "greeter/main.js": code });
  await page.getByRole("dialog").getByText("api.example.test").waitFor();
  await assertAccessible(page);
  await button(page, "Approve and install").click();

  await page.getByText("Needs settings").waitFor();
  await page.getByLabel("API key").fill("key-51c2");
  await button(page, "Save settings").click();
  await page.getByPlaceholder("Saved. Type to replace it.").waitFor();
  await call(agent, "site_add_page", { title: "Menu" });
  await page.getByText(/Menu.* \[secret\]/).first().waitFor();
  await page.locator(".notice").getByText("<b>No luck</b>").waitFor();
  assert.ok(!(await page.content()).includes("key-51c2"));
  await assertAccessible(page);

  await button(page, "Disable").click();
  await button(page, "Enable").waitFor();
  await button(page, "Remove").click();
  await button(page.getByRole("dialog"), "Remove").click();
  await page.getByText("No plugins yet").waitFor();
});

test("the editor, an MCP client, the panel and a plugin edit one page at once, and the canvas, the server and a replay agree", async (t) => {
  const browser = await launchBrowser(t);
  if (!browser) return;
  const [daybook, model] = [await startDaybook(t, "--allow-host", "127.0.0.1"), await scriptedModel(t)];
  const [page, agent] = [await newVisitor(t, browser, daybook, WINDOW), await connectAgent(t, daybook)];
  daybook.run("call", "provider_save", JSON.stringify({ kind: "compatible", baseUrl: `${model.url}/v1`, model: "small" }));
  daybook.run("plugin", "install", join(EXAMPLES, "table-of-contents"), "--yes");
  const html = `<h2 class="typed">Menu</h2>`;
  const { pageId, rootNodeId } = await call<{ pageId: string; rootNodeId: string }>(agent, "site_add_page", { title: "Home", slug: "index", html });
  await signIn(page);
  await openPage(page, pageId);

  // Each keystroke sets off one edit by the panel and one over MCP, and the plugin answers all three.
  const letters = [..."_today"];
  const release: (() => void)[] = [];
  const turns = letters.map(() => new Promise<void>((resolve) => release.push(resolve)));
  const heading = (text: string) => ({ parentId: rootNodeId, html: `<h2>${text}</h2>` });
  model.script.push({ call: ["add_table_of_contents", { pageId }] });
  turns.forEach((turn, round) => model.script.push({ call: ["site_insert_html", heading(`Panel ${round}`)], after: turn }));
  model.script.push({ text: "All done." });
  await button(page, "Agent").click();
  const panel = page.getByRole("complementary", { name: "Agent" });
  await panel.getByLabel("Message").fill("Add a table of contents and some sections");
  await page.keyboard.press("Enter");
  await shows(page, "nav a", "Menu");
  assert.match(model.offered[0] ?? "", /add_table_of_contents/);
  await typeIn(page, ".typed");
  for (const [round, letter] of letters.entries()) {
    release[round]?.();
    await Promise.all([page.keyboard.type(letter), call(agent, "site_insert_html", heading(`MCP ${round}`))]);
  }
  await page.keyboard.press("Escape");
  await panel.getByText("All done.").waitFor();
  await hasStatus(page, "saved");

  const texts = () => onCanvas(page, "body", (body) => ["h2", "nav a"].map((selector) => [...body.querySelectorAll(selector)].map(({ textContent }) => textContent)));
  const expected = ["Menu_today", ...letters.flatMap((_, round) => [`Panel ${round}`, `MCP ${round}`])];
  await eventually(async () => {
    const [headings = [], links] = await texts();
    assert.deepEqual([headings.toSorted(), links], [expected.toSorted(), headings]);
  });
  await assertEqualsServer(page, daybook, pageId);

  const { events, seq } = await call<{ events: { actor: { id: string } }[]; seq: number }>(agent, "history_list", { documentId: pageId, limit: 100, maxBytes: 40_000 });
  assert.equal(new Set(events.map(({ actor }) => actor.id)).size, 4);
  writeFileSync(join(daybook.folder, "log.ndjson"), `${daybook.run("log", "export")}\n`);
  daybook.run("verify", "--file", "log.ndjson");
  daybook.run("replay", "--file", "log.ndjson", "--until", String(seq), "--draft", "--out", "replayed");
  daybook.run("call", "site_publish", JSON.stringify({ all: true }));
  const bodyOf = (html: string) => /<body.*<\/body>/s.exec(html)?.[0] ?? assert.fail("The page has no body.");
  const served = bodyOf(await (await fetch(daybook.url)).text());
  assert.equal(bodyOf(readFileSync(join(daybook.folder, "replayed/index.html"), "utf8")), served);
  assert.deepEqual([...served.matchAll(/<h2[^>]*>(.*?)<\/h2>/g)].map(([, text]) => text), (await texts())[0]);
});

test("the examples fit the types that `daybook plugin types` prints", async (t) => {
  const { folder, run } = await startDaybook(t);
  const programs = readdirSync(EXAMPLES).map((name) => {
    cpSync(join(EXAMPLES, name), join(folder, name), { recursive: true });
    writeFileSync(join(folder, name, "daybook.d.ts"), run("plugin", "types"));
    return join(name, "main.js");
  });
  const tsc = fileURLToPath(new URL("node_modules/.bin/tsc", import.meta.url));
  const flags = ["--noEmit", "--allowJs", "--strict", "--target", "es2023", "--lib", "es2023", "--module", "preserve"];
  execFileSync(tsc, [...flags, ...programs], { cwd: folder, stdio: "inherit" });
});
