// People and agents on one page at the same time.

import assert from "node:assert/strict";
import { test } from "node:test";

import type { Page } from "playwright-core";

import { assertEqualsServer, click, colleague, hasStatus, openEditor, openPage, shows, uidOf } from "./harness/canvas.ts";
import { call, type McpClient } from "./harness/mcp.ts";
import { eventually } from "./harness/waiting.ts";

const SEED = Number(process.env.DAYBOOK_SEED ?? 5);
const ROUNDS = 14;
const BLOCKS = [
  "<p>Fresh <b>tea</b> daily</p>",
  "<section><h2>Menu</h2>\n<ul><li>One</li> <li>Two</li></ul></section>",
  "<table><tbody><tr><td>Cell</td></tr></tbody></table>",
  `<svg viewBox="0 0 8 8" width="20"><path d="M0 0h8"/></svg>`,
  `<div><template each="posts"><p>{{ entry.title }}</p><hr></template></div>`,
  `<template component="notice"><p>Inside</p></template>`,
];

function seeded(seed: number) {
  const below = (bound: number) => Math.floor(((seed = (Math.imul(seed, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32) * bound);
  return <Item>(items: readonly Item[]) => items[below(items.length)] as Item;
}
type Pick = ReturnType<typeof seeded>;

/** Yields whether the edit was saved. One that the rules refuse is part of the test too. */
async function agentEdits(agent: McpClient, pageId: string, root: string, pick: Pick): Promise<boolean> {
  const { html } = await call<{ html: string }>(agent, "site_read_document", { documentId: pageId, maxBytes: 40_000 });
  const ids = [...html.matchAll(/ uid="(\w+)"/g)].map(([, id]) => id);
  const [nodeId, parentId] = [pick(ids), pick([root, root, pick(ids)])];
  const mutation = (operation: object) => ["site_mutate_tree", { operations: [{ nodeId, ...operation }] }] as const;
  const [name, args] = pick([
    ["site_insert_html", { parentId, index: 0, html: pick(BLOCKS) }],
    ["site_insert_html", { parentId: root, html: pick(BLOCKS) }],
    ["site_move_node", { nodeId, newParentId: parentId, newIndex: 0 }],
    ["site_update_node_props", { nodeId, patch: { title: pick(["a", "b"]), class: pick(["x", "y"]) } }],
    ["site_update_node_props", { nodeId, patch: { text: pick(["Soup", "Cake"]) } }],
    ["content_create_document", { collection: "posts", fields: { title: `Post ${ids.length}` }, status: "published" }],
    mutation({ op: pick(["wrap", "unwrap", "remove"]) }),
    mutation({ op: pick(["hide", "show"]) }),
    mutation({ op: "setTag", tag: pick(["div", "article"]) }),
  ] as const);
  return !(await agent.callTool({ name, arguments: args })).isError;
}

async function personEdits(page: Page, pick: Pick) {
  await page.getByRole("application", { name: "Canvas", includeHidden: true }).focus();
  const walk = Array.from({ length: pick([1, 2, 3, 4]) }, () => pick(["ArrowDown", "ArrowDown", "ArrowRight"]));
  const edit = pick([["Control+d"], ["Control+ArrowDown"], ["Control+ArrowUp"], ["Control+g"], ["Delete"], ["Control+z"], ["Enter", "End", "q", "q"], ["Enter", "Home", "x"]]);
  for (const key of ["Escape", ...walk, ...edit, "Escape"]) await page.keyboard.press(key);
}

/** Settles whatever clashed with another's work. */
async function settle(page: Page) {
  await eventually(async () => {
    const choice = page.getByRole("button", { name: /Keep theirs|Discard my change/ });
    if (await choice.count()) await choice.click({ timeout: 2_000 });
    assert.equal(await page.locator(".save-status").getAttribute("data-status"), "saved");
  });
}

test(`two browsers and an agent edit at random through a restart, and end equal to the server (seed ${SEED})`, async (t) => {
  const editor = await openEditor(t, BLOCKS.slice(0, 5).join("\n"));
  if (!editor) return;
  const { agent, daybook, pageId, rootNodeId } = editor;
  await call(agent, "site_add_page", { title: "Notice", slug: "notice", kind: "component", html: "<aside><template outlet></template></aside>" });
  const layout = await call<{ pageId: string }>(agent, "site_add_page", { title: "Layout", kind: "template", html: "<header>Top</header><main><template outlet></template></main>" });
  await call(agent, "site_update_page", { pageId: layout.pageId, target: "everywhere" });
  const people = [editor.page, await colleague(t, editor, "Dana Designer", "designer")].map((page, index) => ({ page, pick: seeded(SEED + index + 1) }));
  const everyoneEdits = () => Promise.all(people.map(({ page, pick }) => personEdits(page, pick)));
  const pick = seeded(SEED);
  let saved = 0;

  for (let round = 0; round < 2 * ROUNDS; round++) {
    if (round === ROUNDS) {
      await daybook.stop();
      for (const { page } of people) await hasStatus(page, "offline");
      await everyoneEdits();
      await everyoneEdits();
      await daybook.start();
    }
    const [, isSaved] = await Promise.all([everyoneEdits(), agentEdits(agent, pageId, rootNodeId, pick)]);
    saved += Number(isSaved);
    if (round % 4 === 1) for (const { page } of people) await settle(page);
  }

  for (const { page } of people) await settle(page);
  for (const { page } of people) await assertEqualsServer(page, daybook, pageId);
  const { events } = await call<{ events: { actor: { id: string } }[] }>(agent, "history_list", { documentId: pageId, limit: 100, maxBytes: 40_000 });
  assert.equal(new Set(events.map(({ actor }) => actor.id)).size, 3);
  assert.ok(saved >= ROUNDS / 2, `only ${saved} of the agent's edits were saved`);
  daybook.run("verify");
});

test("eight editor tabs stay live, also once the first is closed", async (t) => {
  const editor = await openEditor(t, "<h1>Menu</h1>");
  if (!editor) return;
  const tabs = [editor.page];
  while (tabs.length < 8) {
    const tab = await editor.page.context().newPage();
    await openPage(tab, editor.pageId);
    tabs.push(tab);
  }
  const nodeId = await uidOf(editor.page, "h1");
  for (const text of ["Today", "Tomorrow"]) {
    await call(editor.agent, "site_update_node_props", { nodeId, patch: { text } });
    for (const tab of tabs) await shows(tab, "h1", text);
    await tabs.shift()?.close();
  }
});

test("an agent reaches its owner's editor and no one else's, and is seen there by name", async (t) => {
  const editor = await openEditor(t, "<h1>Menu</h1><p>Tea</p>");
  if (!editor) return;
  const { page, agent, pageId, daybook } = editor;
  const other = await colleague(t, editor, "Dana Designer", "designer");
  await click(page, "h1");
  await click(other, "p");
  await page.getByRole("button", { name: "Show where Dana Designer is" }).waitFor();

  const heading = await uidOf(page, "h1");
  const { seq: _, ...selection } = await call(agent, "editor_get_selection", {});
  assert.deepEqual(selection, { documentId: pageId, nodeIds: [heading], breakpointId: "desktop", html: `<h1 uid="${heading}">Menu</h1>` });
  // The command line is another process, as another node would be.
  assert.deepEqual(JSON.parse(await daybook.runAside("call", "editor_get_selection")).nodeIds, [heading]);
  const { editors } = await call<{ editors: { name: string }[] }>(agent, "get_context", {});
  assert.ok(editors.some(({ name }) => name === "Dana Designer"));
  const flash = await other.evaluateHandle(() => {
    const seen = { times: 0 };
    new MutationObserver(() => (seen.times += document.querySelectorAll("[data-sort=flash]").length)).observe(document.body, { subtree: true, childList: true });
    return seen;
  });
  await call(agent, "site_update_node_props", { nodeId: heading, patch: { text: "Today" } });
  await eventually(async () => assert.ok((await flash.jsonValue()).times > 0));
  await other.locator(".outline-label", { hasText: "Agent" }).waitFor();

  const about = await call<{ pageId: string }>(agent, "site_add_page", { title: "About", html: "<h2>Us</h2>" });
  await call(agent, "editor_open_document", { documentId: "about" });
  await shows(page, "h2", "Us");
  assert.ok(page.url().endsWith(about.pageId) && other.url().endsWith(pageId));

  await page.goto("about:blank");
  const refusal = await agent.callTool({ name: "editor_get_selection", arguments: {} });
  assert.match(JSON.stringify(refusal.structuredContent), /no editor open.*\/admin\/pages/);
});
