// The agent panel in a browser, with an OpenAI-compatible server on loopback that plays a script.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, button, newVisitor, signIn } from "./harness/admin.ts";
import { launchBrowser } from "./harness/browser.ts";
import { click, openPage, shows, uidOf, WINDOW } from "./harness/canvas.ts";
import { startDaybook } from "./harness/daybook.ts";
import { call, connectAgent } from "./harness/mcp.ts";
import { type Reply, scriptedModel } from "./harness/model.ts";
import { settlesOn } from "./harness/waiting.ts";
import { createEntry, photo, selectWord } from "./harness/writing.ts";

test("an owner adds a model, has it edit a page and an entry, undoes, stops and proposes", async (context) => {
  const browser = await launchBrowser(context);
  if (!browser) return;
  const [daybook, model] = [await startDaybook(context, "--allow-host", "127.0.0.1"), await scriptedModel(context)];
  const [page, agent] = [await newVisitor(context, browser, daybook, WINDOW), await connectAgent(context, daybook)];
  const panel = page.getByRole("complementary", { name: "Agent" });
  async function say(text: string, ...replies: Reply[]) {
    model.script.push(...replies);
    await panel.getByLabel("Message").fill(text);
    await page.keyboard.press("Enter");
  }

  await signIn(page);
  await page.getByRole("link", { name: "Providers" }).click();
  await page.getByRole("link", { name: "Add a model" }).click();
  await page.getByLabel("Provider", { exact: true }).selectOption("compatible");
  await page.getByLabel("Base URL").fill(`${model.url}/v1`);
  await button(page, "List models").click();
  await page.getByText("It offers 1 model").waitFor();
  await page.getByLabel("Model", { exact: true }).fill("small");
  await page.getByLabel("It can see images").check();
  await assertAccessible(page);
  await button(page, "Add model").click();
  await page.getByRole("link", { name: "small" }).waitFor();

  const { pageId } = await call<{ pageId: string }>(agent, "site_add_page", { title: "Home", slug: "index", html: "<h1>Hello</h1>" });
  await openPage(page, pageId);
  await click(page, "h1");
  const nodeId = await uidOf(page, "h1");
  const retitle = (text: string): Reply => ({ call: ["site_update_node_props", { nodeId, patch: { text } }] });
  await button(page, "Agent").click();
  await panel.getByText("What shall we do?").waitFor();
  const answer = `It is **warmer** now. <img src=x> ![](${model.url}/leak)`;
  await say("Make this warmer", { text: "Let me look.", call: ["site_render_snapshot", { documentId: pageId }] }, retitle("Welcome in"), { text: answer });
  await shows(page, "h1", "Welcome in");
  await panel.getByText("3K tokens").nth(1).waitFor();
  assert.match(model.asked[0] ?? "", new RegExp(`Selected nodeIds: ${nodeId}`));
  assert.match(model.asked[1] ?? "", /"image_url":\{"url":"data:image\/png/);
  assert.deepEqual([await panel.locator("strong").innerText(), await panel.locator("img").count()], ["warmer", 0]);
  await assertAccessible(page);
  await button(panel, "Undo this turn").click();
  await button(page, "Revert 1 change").click();
  await shows(page, "h1", "Hello");

  await say("Think about it", { text: "Let me think", stalls: true });
  await panel.getByText("Let me think").waitFor();
  await page.reload();
  await button(page, "Agent").click();
  await button(panel, "Stop").click();
  await panel.getByText("Stopped").waitFor();

  await button(panel, "Send").waitFor();
  await panel.getByLabel("Propose").check();
  await say("Propose a greeting", { call: ["site_get_node_html", { nodeId }] }, retitle("Good morning"), { text: "Proposed." });
  await panel.getByRole("link", { name: "Review the proposal" }).click();
  await page.getByText("Good morning").first().waitFor();

  const documentId = await createEntry(agent, { title: "Tea", body: "Brew it wel." });
  await page.goto(`/admin/content/posts/${documentId}`);
  await button(page, "Agent").click();
  await button(panel, "Conversations").click();
  await button(panel, "Delete “Make this warmer”").waitFor();
  await button(panel, "New conversation").click();
  const body = page.getByRole("textbox", { name: "Body" });
  await selectWord(body, "wel");
  await say("Fix this", { call: ["content_replace_text", { documentId, fieldId: "body", oldText: "wel", newText: "well" }] }, { text: "Fixed." });
  await settlesOn(() => body.innerText(), "Brew it well.");
  await button(panel, "Undo this turn").waitFor();
  assert.match(model.asked.at(-1) ?? "", /Selected text[^"]*"wel/);

  const { id } = await call<{ id: string }>(agent, "media_upload", { filename: "a.jpg", data: photo(1).buffer.toString("base64") });
  model.script.push({ text: "A watch on a desk." });
  await page.goto(`/admin/media/${id}`);
  await button(page, "Suggest alt text").click();
  await settlesOn(async () => (await call<{ media: { alt?: string }[] }>(agent, "list_media", { id })).media[0]?.alt, "A watch on a desk.");
});
