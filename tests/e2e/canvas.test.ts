// One person in the visual editor: looking, arranging, inserting and undoing.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, expectFault } from "./harness/admin.ts";
import { assertEqualsServer, click, colleague, drag, hasStatus, onCanvas, openEditor, openPage, pointAt, shows, typeIn, uidOf } from "./harness/canvas.ts";
import { call } from "./harness/mcp.ts";
import { eventually } from "./harness/waiting.ts";

const [TEA, CAKE, SOUP] = ["<p>Tea</p>", "<p>Cake</p>", "<p>Soup</p>"];
const MENU = `<style>section { padding: 40px } p { padding: 12px }</style><h1>Menu</h1><section>${TEA}${CAKE}${SOUP}</section>`;
const menu = (items: string) => `<h1>Menu</h1><section>${items}</section>`;

test("opening a page and looking around logs nothing, and no script can run in the canvas", async (t) => {
  const editor = await openEditor(t, `<style>@layer site { h2 { margin-top: 40px } }</style><h2>\n  Tea&nbsp;&amp; <b>cake</b>\n</h2><p><a href="/elsewhere">Away</a></p>`);
  if (!editor) return;
  const { page, daybook } = editor;
  const log = daybook.run("log", "--json");

  await click(page, "a");
  await typeIn(page, "h2");
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Side by side" }).click();
  await eventually(async () => assert.equal(await page.locator(".overlay").count(), 3));
  await hasStatus(page, "saved");

  assert.equal(daybook.run("log", "--json"), log);
  assert.equal(await onCanvas(page, "h2", (heading) => getComputedStyle(heading).marginTop), "40px");
  const ran = await onCanvas(page, "body", (body) => {
    body.appendChild(body.ownerDocument.createElement("script")).text = "document.body.id = 'ran'";
    return body.id;
  });
  assert.equal(ran, "");
});

test("elements are dragged on the canvas and in the layers, and moved by keys", async (t) => {
  const editor = await openEditor(t, MENU);
  if (!editor) return;
  const { page, becomes, daybook, pageId } = editor;

  await drag(page, await pointAt(page, "p"), await pointAt(page, "p:last-child", 0.5, 0.9));
  await becomes(menu(CAKE + SOUP + TEA));
  await assertEqualsServer(page, daybook, pageId);
  await page.keyboard.press("Control+ArrowUp");
  await page.keyboard.press("Control+ArrowUp");
  await becomes(menu(TEA + CAKE + SOUP));
  await assertEqualsServer(page, daybook, pageId);

  const row = async (name: RegExp, down: number): Promise<[number, number]> => {
    const box = (await page.getByRole("treeitem", { name }).boundingBox()) ?? assert.fail();
    return [box.x + box.width / 2, box.y + box.height * down];
  };
  await drag(page, await row(/^Soup/, 0.5), await row(/^Menu/, 0.1));
  await becomes(SOUP + menu(TEA + CAKE));
  await assertEqualsServer(page, daybook, pageId);
});

test("by keyboard alone: select, duplicate, wrap, hide, lock, rename, delete, copy and paste", async (t) => {
  const editor = await openEditor(t, MENU);
  if (!editor) return;
  const { page, becomes, stored } = editor;
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const selected = (name: string | RegExp) => page.getByRole("treeitem", { name, selected: true }).waitFor();

  await page.getByRole("application", { name: "Canvas" }).focus();
  await press("ArrowDown", "ArrowDown", "ArrowRight", "ArrowDown");
  await selected("Cake");
  await press("Control+d", "Control+g");
  await becomes(menu(`${TEA}${CAKE}<div>${CAKE}</div>${SOUP}`));
  await selected("Block");
  await press("Control+Shift+h", "Control+Shift+l");
  await selected("hidden, locked");
  await press("Delete", "Control+Shift+l");
  await selected(/hidden$/);
  assert.match(await stored(), /<div uid:hidden>/);
  await press("F2");
  await page.getByRole("textbox", { name: "Name" }).fill("Spare");
  await press("Enter");
  await selected("Spare");
  await press("Delete");
  await becomes(menu(TEA + CAKE + SOUP));

  await selected("Soup");
  await press("Control+x");
  await becomes(menu(TEA + CAKE));
  await selected("Cake");
  await press("ArrowUp", "Control+v");
  await becomes(menu(TEA + SOUP + CAKE));
});

test("HTML from another program is pasted as content, without its looks or scripts", async (t) => {
  const editor = await openEditor(t, "<h1>Menu</h1>");
  if (!editor) return;
  // Chromium reports the handler as soon as the pasted HTML is parsed, though that document never runs.
  expectFault(t, /inline event handler/);
  await click(editor.page, "h1");
  await editor.page.evaluate(() => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "Open daily");
    clipboardData.setData("text/html", `<meta charset="utf-8"><p class="x" style="color:red" onclick="go()"><span style="font-size:9px">Open <b>daily</b></span></p><script>go()</script>`);
    document.activeElement?.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  });
  await editor.becomes("<h1>Menu</h1><p>Open <b>daily</b></p>");
});

test("a file that is dropped on the canvas is uploaded, and lands where it was dropped", async (t) => {
  const editor = await openEditor(t, MENU);
  if (!editor) return;
  await onCanvas(editor.page, "p", (paragraph) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([`<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>`], "logo.svg"));
    const { left, bottom } = paragraph.getBoundingClientRect();
    paragraph.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true, clientX: left + 5, clientY: bottom - 3 }));
  });
  await eventually(async () => assert.match(await editor.stored(), /<p>Tea<\/p><img src="\/media\/[^"]*logo\.svg" alt=""><p>Cake/));
});

test("every block can be inserted, and inserting one again keeps the user's changes to its styles", async (t) => {
  const editor = await openEditor(t, "");
  if (!editor) return;
  const { page, agent, daybook, pageId } = editor;
  await call(agent, "site_add_page", { title: "Notice", slug: "notice", kind: "component", html: "<aside>Closed on Monday</aside>" });
  await page.getByRole("button", { name: "Add a section" }).click();

  const changes = async () => (await call<{ events: unknown[] }>(agent, "history_list", { documentId: pageId, limit: 100, maxBytes: 40_000 })).events.length;
  for (const tab of ["Sections", "Elements"]) {
    await page.getByRole("radio", { name: tab }).click();
    if (tab === "Elements") await page.getByRole("region", { name: "Loops" }).waitFor();
    for (const tile of await page.locator(".block").all()) {
      const before = await changes();
      await tile.click();
      await eventually(async () => assert.equal(await changes(), before + 1, await tile.innerText()));
    }
  }
  await shows(page, "aside", "Closed on Monday");
  await call(agent, "site_read_styles", {});
  await call(agent, "site_apply_css", { css: ".ui-button { border-radius: 1px }" });
  await eventually(async () => assert.equal(await onCanvas(page, ".ui-button", (button) => getComputedStyle(button).borderRadius), "1px"));

  const before = await changes();
  await page.getByRole("button", { name: "Button", exact: true }).click();
  await eventually(async () => assert.equal(await changes(), before + 1));
  assert.match((await call<{ css: string }>(agent, "site_read_styles", { className: "ui-button" })).css, /border-radius: 1px/);
  await assertEqualsServer(page, daybook, pageId);
});

test("a block that shows an entry is offered where there is one", async (t) => {
  const editor = await openEditor(t, "");
  if (!editor) return;
  const { page, agent } = editor;
  const { pageId } = await call<{ pageId: string }>(agent, "site_add_page", { title: "Post", kind: "template", target: "entries:posts" });
  await openPage(page, pageId);
  await page.getByRole("button", { name: "Add a section" }).click();
  await page.getByRole("radio", { name: "Elements" }).click();
  await page.getByRole("button", { name: "Rating", exact: true }).click();
  await eventually(async () => assert.match((await call<{ html: string }>(agent, "site_read_document", { documentId: pageId })).html, /entry\.ratingAverage/));
});

test("Ctrl+Z takes back only one's own work, and the activity rail can undo an agent's", async (t) => {
  const editor = await openEditor(t, MENU);
  if (!editor) return;
  const { page, agent, becomes } = editor;
  await click(page, "p");
  await page.keyboard.press("Delete");
  await becomes(menu(CAKE + SOUP));
  await call(agent, "site_update_node_props", { nodeId: await uidOf(page, "h1"), patch: { text: "Today" } });
  await shows(page, "h1", "Today");

  await page.keyboard.press("Control+z");
  await becomes(menu(TEA + CAKE + SOUP).replace("Menu", "Today"));
  await page.keyboard.press("Control+Shift+z");
  await becomes(menu(CAKE + SOUP).replace("Menu", "Today"));

  // The page's creation and its content came before this tab opened it.
  for (let step = 0; step < 2; step++) await page.keyboard.press("Control+z");
  await page.getByText("You have nothing to undo").waitFor();

  await page.getByRole("button", { name: "Activity" }).click();
  await page.getByRole("button", { name: "Undo: Changed the heading" }).click();
  await shows(page, "h1", "Menu");
});

test("a client changes text, links and descriptions, and is offered nothing else", async (t) => {
  const image = `<img src="data:image/gif;base64,R0lGODlhAQABAAAAACw=" alt="" width="200" height="100">`;
  const editor = await openEditor(t, `<h1>Menu</h1><nav><a href="/old">Book</a></nav>${image}<p>{{ site.name }}</p>`);
  if (!editor) return;
  const client = await colleague(t, editor, "Cleo Client", "client");
  const refused: string[] = [];
  client.on("response", (response) => response.status() === 403 && refused.push(response.url()));

  await click(client, "h1");
  await client.keyboard.press("End");
  await client.keyboard.type(" of the day");
  await click(client, "a");
  assert.deepEqual(await client.getByRole("toolbar").getByRole("button").evaluateAll((all) => all.map((button) => button.ariaLabel)), ["Edit text", "Change link"]);
  for (const key of ["Delete", "Control+d", "Control+g", "Control+ArrowUp", "Control+x", "a"]) await client.keyboard.press(key);
  await client.getByRole("button", { name: "Change link" }).click();
  await client.getByLabel("Link address").fill("example.com/book");
  await client.keyboard.press("Enter");
  await client.mouse.dblclick(...(await pointAt(client, "img")));
  await client.getByRole("textbox", { name: "Description" }).fill("A teapot");
  await client.keyboard.press("Enter");

  await editor.becomes(`<h1>Menu of the day</h1><nav><a href="https://example.com/book">Book</a></nav>${image.replace(`alt=""`, `alt="A teapot"`)}<p>{{ site.name }}</p>`);
  assert.equal(await client.getByRole("button", { name: /^(Insert|Layers|Publish)/ }).count(), 0);
  assert.deepEqual(refused, []);
  await assertAccessible(client);
});

test("a client's formatting keeps a designer's styled words, and cannot delete an image among them", async (t) => {
  const image = `<img src="data:image/gif;base64,R0lGODlhAQABAAAAACw=" alt="" width="20" height="20">`;
  const editor = await openEditor(t, `<p>Our ${image}<span class="warm">scones</span></p>`);
  if (!editor) return;
  const client = await colleague(t, editor, "Cleo Client", "client");
  await client.mouse.click(...(await pointAt(client, "p", 0.9)));
  for (let letter = 0; letter < 6; letter++) await client.keyboard.press("Shift+ArrowLeft");
  for (const key of ["Control+b", "Control+a", "Backspace", "Escape"]) await client.keyboard.press(key);

  await eventually(async () => assert.match(await editor.stored(), /^<p>Our <img .*<strong>.*scones/));
  assert.match(await editor.stored(), /class="warm"/);
});

test("the editor has no serious accessibility faults, light or dark, and says when a page is gone", async (t) => {
  const editor = await openEditor(t, MENU);
  if (!editor) return;
  const { page, agent, pageId } = editor;
  await click(page, "p");
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    for (const [panel, content] of [["Insert", ".block"], ["Activity", ".activity"], ["Layers", ".layer"]] as const) {
      await page.getByRole("navigation", { name: "Panels" }).getByRole("button", { name: panel }).click();
      await page.locator(content).first().waitFor();
      await assertAccessible(page);
    }
  }
  await page.getByRole("searchbox", { name: "Search layers" }).fill("soup");
  await eventually(async () => assert.equal(await page.getByRole("treeitem").count(), 3));

  await call(agent, "site_delete_page", { pageId });
  await page.getByText("Agent deleted this page").waitFor();
  await call(agent, "history_undo", {});
  await shows(page, "h1", "Menu");
  await page.goto("/admin/pages/nothing");
  await page.getByText("This page is not here").waitFor();
});

test("the floating bar leaves a description that is bound to data as it is", async (t) => {
  const image = `<img src="data:image/gif;base64,R0lGODlhAQABAAAAACw=" alt="{{ site.name }}" width="200" height="100">`;
  const editor = await openEditor(t, `<h1>Menu</h1>${image}`);
  if (!editor) return;
  const { page, becomes } = editor;
  await page.mouse.dblclick(...(await pointAt(page, "img")));
  await page.getByRole("textbox", { name: "Description" }).press("Enter");
  await typeIn(page, "h1");
  await page.keyboard.type("s");
  await becomes(`<h1>Menus</h1>${image}`);
});
