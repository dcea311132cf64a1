// What is erased leaves the screens that are open.

import assert from "node:assert/strict";
import { test } from "node:test";

import type { Page } from "playwright-core";

import { openAdmin } from "./harness/admin.ts";
import { click, hasStatus, openEditor, shows, typeIn, uidOf, WINDOW } from "./harness/canvas.ts";
import type { Daybook } from "./harness/daybook.ts";
import { call } from "./harness/mcp.ts";
import { eventually } from "./harness/waiting.ts";
import { createEntry, entryOf } from "./harness/writing.ts";

const SECRET = "swordfish";

const erase = (daybook: Daybook, target: object) => daybook.run("call", "audit_erase", JSON.stringify(target));

/** All the markup of the tab and its frames, and what its inputs hold. */
const everything = (page: Page) => page.evaluate(() => {
  const documents = [document, ...[...document.querySelectorAll("iframe")].flatMap(({ contentDocument }) => contentDocument ?? [])];
  const values = [...document.querySelectorAll<HTMLInputElement>("input, textarea")].map(({ value }) => value);
  return [...documents.map(({ documentElement }) => documentElement.outerHTML), ...values].join("\n");
});

const isGone = (page: Page, text: string) => eventually(async () => assert.equal(new RegExp(`.{0,80}${text}`).exec(await everything(page))?.[0], undefined));

test("an erasure reaches the canvas, the layers, the inspector and the text that is being typed in", async (t) => {
  const editor = await openEditor(t, `<h1 title="${SECRET}">Key ${SECRET}</h1><p>Call Marlowe</p><address>Baker Street</address>`);
  if (!editor) return;
  const { page, daybook, agent, stored } = editor;
  await call(agent, "site_apply_css", { css: `h1 { font-family: ${SECRET} }` });
  await click(page, "h1");
  await eventually(async () => assert.equal(await page.getByLabel("Font", { exact: true }).inputValue(), SECRET));
  erase(daybook, { text: SECRET });
  await shows(page, "h1", "Key [erased]");
  await isGone(page, SECRET);

  erase(daybook, { nodeId: await uidOf(page, "address") });
  await isGone(page, "Baker");

  await typeIn(page, "p");
  await page.keyboard.type(" today");
  await eventually(async () => assert.match(await stored(), /Marlowe today/));
  await hasStatus(page, "saved");
  erase(daybook, { text: "Marlowe" });
  await isGone(page, "Marlowe");
  await page.keyboard.type("!");
  await eventually(async () => assert.match(await stored(), /<p>Call \[erased\] today!<\/p>/));
});

test("an erasure reaches the writing view, the input with the focus too, and a list that is shown again", async (t) => {
  const admin = await openAdmin(t, WINDOW);
  if (!admin) return;
  const { page, daybook, agent } = admin;
  const id = await createEntry(agent, { title: `Key ${SECRET}`, body: `It is **${SECRET}** now.` });
  await page.getByRole("link", { name: "Content", exact: true }).click();
  await page.getByText(`Key ${SECRET}`).click();
  await page.getByRole("textbox", { name: "Body" }).getByText(SECRET).waitFor();
  await page.getByLabel("Slug").fill(`about-${SECRET}`);
  await eventually(async () => assert.equal((await entryOf(agent, id)).slug, `about-${SECRET}`));
  await page.locator(".save-status[data-status=saved]:visible").waitFor();

  erase(daybook, { text: SECRET });
  await page.getByRole("textbox", { name: "Body" }).getByText("[erased]").waitFor();
  await isGone(page, SECRET);

  // With no answers, the list has only what it remembers to show.
  await page.route("**/api/v1/tools/*", () => {});
  await page.getByRole("link", { name: "Back to Posts" }).click();
  await page.locator(".frame").waitFor();
  assert.doesNotMatch(await everything(page), new RegExp(SECRET));
});
