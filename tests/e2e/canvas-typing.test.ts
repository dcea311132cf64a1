// Typing in the canvas is never lost.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertEqualsServer, colleague, hasStatus, onCanvas, openEditor, painted, shows, textOf, typeIn, uidOf } from "./harness/canvas.ts";
import { call } from "./harness/mcp.ts";
import { eventually } from "./harness/waiting.ts";

test("bold, italic and a link are typed in place, and the rest of the paragraph stays as it was", async (t) => {
  const icon = `<i class="icon"></i>`;
  const editor = await openEditor(t, `<p>${icon} Tea&nbsp;&amp; <span class="warm">cake</span> now</p><button>Go</button>`);
  if (!editor) return;
  const { page, becomes, daybook, pageId } = editor;

  await typeIn(page, "p");
  for (const [keys, words] of [["", " is "], ["Control+b", "very"], ["Control+b", " "], ["Control+i", "good"], ["Control+i", " {{ here }} <ok>"]] as const) {
    if (keys) await page.keyboard.press(keys);
    await page.keyboard.type(words);
    await hasStatus(page, "saved");
  }
  for (let letter = 0; letter < 4; letter++) await page.keyboard.press("Shift+ArrowLeft");
  await page.keyboard.press("Control+k");
  await page.getByLabel("Link address").fill("/menu");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await typeIn(page, "button");
  await page.keyboard.type(" on");
  await page.keyboard.press("Enter");

  const typed = ` is <strong>very</strong> <em>good</em> {{ "{{" }} here }} <a href="/menu">&lt;ok&gt;</a>`;
  await becomes(`<p>${icon} Tea\u00a0&amp; <span class="warm">cake</span> now${typed}</p><button>Go on</button>`);
  await assertEqualsServer(page, daybook, pageId);
});

test("two people type in one paragraph at once, and both keep their words and their carets", async (t) => {
  const editor = await openEditor(t, "<p>Fresh tea and warm scones</p>");
  if (!editor) return;
  const [owner, client] = [editor.page, await colleague(t, editor, "Cleo Client", "client")];
  await typeIn(owner, "p", "Home");
  await typeIn(client, "p", "End");

  let [start, end] = ["", ""];
  for (const [first, second] of [["We ser", " every "], ["ve you ", "single d"], ["really ", "ay"]] as const) {
    await Promise.all([owner.keyboard.type(first), client.keyboard.type(second)]);
    [start, end] = [start + first, end + second];
    for (const page of [owner, client]) await shows(page, "p", `${start}Fresh tea and warm scones${end}`);
  }
  await editor.becomes("<p>We serve you really Fresh tea and warm scones every single day</p>");
  await owner.locator(".outline-label", { hasText: "Cleo Client" }).waitFor();
});

test("an agent's changes around the caret move neither it nor the view", async (t) => {
  const filler = `<div style="height: 1500px"></div>`;
  const editor = await openEditor(t, `${filler}<section><p>Open daily</p></section>${filler}`);
  if (!editor) return;
  const { page, agent, rootNodeId } = editor;
  await onCanvas(page, "p", (paragraph) => paragraph.ownerDocument.defaultView?.scrollTo(0, 1300));
  const top = () => onCanvas(page, "p", (paragraph) => Math.round(paragraph.getBoundingClientRect().top));
  const before = await top();
  await call(agent, "site_insert_html", { parentId: rootNodeId, index: 0, html: `<h2 style="height: 200px">First</h2>` });
  await shows(page, "h2", "First");
  assert.ok(Math.abs((await top()) - before) <= 1);

  await typeIn(page, "p");
  await page.keyboard.type(" fr");
  await call(agent, "site_insert_html", { parentId: rootNodeId, index: 0, html: `<h1 style="height: 300px">Above</h1>` });
  await call(agent, "site_mutate_tree", { operations: [{ op: "wrap", nodeId: await uidOf(page, "section") }] });
  await onCanvas(page, "div > section", () => {});

  assert.ok(Math.abs((await top()) - before) <= 2);
  await page.keyboard.type("om nine");
  await eventually(async () => assert.match(await editor.stored(), /<p>Open daily from nine<\/p>/));
});

test("what is typed offline survives a reload, is sent once, and is merged with what came meanwhile", async (t) => {
  const editor = await openEditor(t, "<p>Open daily</p>");
  if (!editor) return;
  const { page, agent, becomes } = editor;
  const [paragraph, writes] = [await uidOf(page, "p"), "**/tools/site_replace_node_html"];
  // A retry that is under way during the reload can slip past the route, so the agent says what it has seen.
  const { seq } = await call<{ seq: number }>(agent, "site_get_node_html", { nodeId: paragraph });
  await page.route(writes, (route) => route.abort());
  await typeIn(page, "p");
  await page.keyboard.type(" from");
  await hasStatus(page, "offline");
  await page.keyboard.type(" nine");
  await page.reload();
  await painted(page);
  await hasStatus(page, "offline");
  await call(agent, "site_update_node_props", { nodeId: paragraph, patch: { text: "Now: Open daily" }, baseSeq: seq });

  await page.unroute(writes);
  await becomes("<p>Now: Open daily from nine</p>");
  await shows(page, "p", "Now: Open daily from nine");
});

for (const [choice, outcome] of [["Keep mine", "Open nightly now"], ["Keep theirs", "Open weekly"]] as const) {
  test(`a word that two have changed is shown in both versions: ${choice}`, async (t) => {
    const editor = await openEditor(t, "<p>Open daily</p>");
    if (!editor) return;
    const { page, agent, becomes } = editor;
    const writes = "**/tools/site_replace_node_html";
    await page.route(writes, (route) => route.abort());
    await typeIn(page, "p");
    await page.keyboard.press("Control+Shift+ArrowLeft");
    await page.keyboard.type("nightly");
    await hasStatus(page, "offline");
    await page.keyboard.type(" now");
    await page.keyboard.press("Escape");
    await call(agent, "site_update_node_props", { nodeId: await uidOf(page, "p"), patch: { text: "Open weekly" } });
    await page.unroute(writes);

    const dialog = page.getByRole("dialog", { name: "Agent changed this too" });
    await dialog.getByText("Open weekly").waitFor();
    await dialog.getByText("Open nightly now").waitFor();
    await dialog.getByRole("button", { name: choice }).click();
    await hasStatus(page, "saved");
    await becomes(`<p>${outcome}</p>`);
    await eventually(async () => assert.equal(await textOf(page, "p"), outcome));
  });
}
