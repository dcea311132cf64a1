// The editor's side panels, and publishing.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, button } from "./harness/admin.ts";
import { openEditor, shows, typeIn } from "./harness/canvas.ts";
import { choose, cssOf, enter, field, looks, submit } from "./harness/inspector.ts";
import { call } from "./harness/mcp.ts";
import { eventually } from "./harness/waiting.ts";

test("a designer adds and translates a page, builds a menu, sets tokens and writes a description", async (t) => {
  const editor = await openEditor(t, "<style>h1 { color: var(--brand, black) }</style><h1>Tea</h1>");
  if (!editor) return;
  const { page, agent, rootNodeId } = editor;
  const open = (title: string) => page.getByRole("heading", { level: 1, name: title }).waitFor();

  await button(page, "Pages").click();
  await button(page, "New page").click();
  await field(page, "Title").fill("About");
  await submit(page);
  await open("About");
  await choose(page, "Actions for About", "Translate…");
  await field(page, "Language").fill("de");
  await field(page, "Title").fill("Über uns");
  await submit(page);
  await open("Über uns");
  await page.getByRole("link", { name: "Über uns /de/about" }).waitFor();
  await assertAccessible(page);
  await page.getByRole("link", { name: "Home /" }).click();
  await open("Home");

  await button(page, "Menus").click();
  await button(page, "New menu").click();
  await field(page, "Name").fill("main");
  await submit(page);
  await call(agent, "site_insert_html", { parentId: rootNodeId, html: '<nav><template each="site.menus.main">[{{ item.label }}]</template></nav>' });
  await enter(page, "Add to main", "/about");
  await enter(page, "Add to main", "example.com");
  await enter(page, "Label of example.com", "Shop");
  await choose(page, "Actions for Shop", "Move up");
  await shows(page, "nav", "[Shop][About]");
  await choose(page, "Actions for About", "Put under the previous");
  await shows(page, "nav", "[Shop]");

  await button(page, "Design tokens").click();
  await button(page, "New colour").click();
  await field(page, "Name").fill("Brand");
  await submit(page);
  await enter(page, "brand in the dark", "#ffeedd");
  await enter(page, "brand", "#112233");
  await looks(page, "h1", "color", "rgb(17, 34, 51)");
  await page.emulateMedia({ colorScheme: "dark" });
  await looks(page, "h1", "color", "rgb(255, 238, 221)");
  await button(page, "Add a fluid scale").first().click();
  await enter(page, "Desktop size", "20");
  await eventually(async () => assert.match(await cssOf(agent), /--text-m: clamp\(1rem, [^;]+, 1\.25rem\)/));
  await assertAccessible(page);
  await choose(page, "Actions for brand", "Delete");
  await eventually(async () => assert.doesNotMatch(await cssOf(agent), /--brand[\d-]*:/));

  await button(page, "Settings and SEO").click();
  await field(page, "Description").fill("Loose leaves.");
  await page.getByRole("figure", { name: "In search results" }).getByText("Loose leaves.").waitFor();
  await assertAccessible(page);
  await button(page, "Publish").click();
  await button(page, "Publish now").click();
  await page.getByText(/^Published \d/).waitFor();
  assert.match(await (await fetch(editor.daybook.url)).text(), /<meta name="description" content="Loose leaves.">/);
});

test("Publish takes the word just typed, shows who changed what, and holds back what was not seen or not chosen", async (t) => {
  const editor = await openEditor(t, "<h1>Tea</h1><a href='/nowhere'>More</a>");
  if (!editor) return;
  const { page, agent, daybook, rootNodeId } = editor;
  const live = async (path = "/") => (await fetch(daybook.url + path)).text();
  const dialog = page.getByRole("dialog", { name: "Publish" });
  await call(agent, "site_publish", { all: true });
  await call(agent, "site_add_page", { title: "Sale", html: "<p>Half price</p>" });

  await typeIn(page, "h1");
  await page.keyboard.type(" time");
  await button(page, "Publish").click();
  await dialog.locator("ins", { hasText: "time" }).waitFor();
  await dialog.getByRole("listitem").filter({ hasText: "Sale" }).getByText("Agent").waitFor();
  await dialog.getByText(/things? to check/).click();
  await dialog.getByText("/nowhere").waitFor();
  await assertAccessible(page);
  await button(dialog, "Preview link").click();
  const preview = await page.context().browser()?.newPage();
  await preview?.goto((await page.getByRole("link", { name: "this link" }).getAttribute("href")) ?? "");
  assert.equal(await preview?.locator("h1").textContent(), "Tea time");
  await page.keyboard.press("Escape");

  await call(agent, "site_insert_html", { parentId: rootNodeId, html: "<p>Open on Sundays</p>" });
  await dialog.getByText("Open on Sundays").first().waitFor();
  const refused = page.waitForResponse((response) => response.url().endsWith("/site_publish") && response.status() === 409);
  await button(dialog, "Publish now").click();
  await refused;
  assert.doesNotMatch(await live(), /time|Sundays/);
  await button(dialog, "I have seen it").click();
  await button(dialog, "Publish now").click();
  await page.getByText("Published 1 change").waitFor();
  assert.match(await live(), /Tea time.*Open on Sundays/);
  assert.doesNotMatch(await live("/sale"), /Half price/);

  await page.goto("/admin/settings");
  await page.getByRole("heading", { level: 1 }).waitFor();
  await page.keyboard.press("Control+K");
  await page.getByRole("option", { name: "Publish changes" }).click();
  await button(dialog, "Later").click();
  await field(dialog, "Go live on").fill("2099-03-09T09:00");
  await button(dialog, "Schedule").click();
  await page.getByText(/^Scheduled for/).waitFor();
  const { documents } = await call<{ documents: { title: string; status: string }[] }>(agent, "site_list_documents", { kind: "page" });
  assert.equal(documents.find(({ title }) => title === "Sale")?.status, "scheduled");
});
