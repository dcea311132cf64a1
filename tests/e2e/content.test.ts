// Lists of entries, the schema builder, the inputs of fields and the media library, in a browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, button, joinAs, newVisitor, openAdmin } from "./harness/admin.ts";
import { call } from "./harness/mcp.ts";
import { settlesOn } from "./harness/waiting.ts";
import { createEntry, entryOf, openId, photo } from "./harness/writing.ts";

test("a long list is scrolled, narrowed, sorted and changed in bulk, and its address holds the view", async (context) => {
  const admin = await openAdmin(context);
  if (!admin) return;
  const { page, agent } = admin;
  await call(agent, "content_set_collection", { slug: "teas", routeBase: "/teas", fields: [{ name: "title", type: "text" }, { name: "price", type: "money" }] });
  const calls = Array.from({ length: 600 }, (_, price) => ({ tool: "content_create_document", arguments: { collection: "teas", fields: { title: `Tea ${price}`, price } } }));
  await call(agent, "batch", { calls });
  const titles = page.getByRole("table").getByRole("link");

  await page.goto("/admin/content/teas");
  await button(page, "Price").click();
  await settlesOn(() => titles.first().innerText(), "Tea 0");
  await page.locator(".entry-table").evaluate((table) => table.scrollTo(0, table.scrollHeight));
  await settlesOn(() => titles.last().innerText(), "Tea 599");
  assert.ok((await titles.count()) < 50, "only the rows in view are drawn");
  await page.getByRole("link", { name: "Tea 595" }).click();
  await page.getByRole("link", { name: "Back to Teas" }).click();
  await settlesOn(() => titles.last().innerText(), "Tea 599");

  await button(page, "Filter").click();
  await page.getByLabel("Field", { exact: true }).selectOption("price");
  await page.getByLabel("Condition").selectOption("gte");
  await page.getByLabel("Value").fill("300");
  await button(page, "Add filter").click();
  await page.getByLabel("Select all").check();
  await page.getByLabel("Select Tea 301").uncheck();
  await page.getByText("299 selected").waitFor();
  await assertAccessible(page);
  await button(page, "Publish").click();
  await button(page.getByRole("dialog"), "Publish").click();
  await page.getByText("Published 299 entries").waitFor();

  await page.getByRole("searchbox").fill("tea 30");
  await page.getByLabel("Status").selectOption("draft");
  await page.reload();
  await settlesOn(() => titles.allInnerTexts(), ["Tea 301"]);
  await createEntry(agent, { title: "Tea 3000", price: 3000 }, { collection: "teas" });
  await settlesOn(() => titles.allInnerTexts(), ["Tea 301", "Tea 3000"]);

  await page.getByLabel("Select all").check();
  await button(page, "Delete").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await page.getByText("No entry matches").waitFor();
  await button(page, "Undo").click();
  await page.getByText("2 entries", { exact: true }).waitFor();
});

test("a collection is built, and an entry takes a value of every type", async (context) => {
  const admin = await openAdmin(context, { timezoneId: "Europe/Paris" });
  if (!admin) return;
  const { page, agent } = admin;
  const post = await createEntry(agent, { title: "Related post" });
  const dialog = page.getByRole("dialog");
  await page.goto("/admin/content");
  await button(page, "New collection").click();
  await dialog.getByLabel("Name").fill("Recipes");
  await button(dialog, "Create").click();
  async function addField(opener: string, label: string, type: string) {
    await button(page, opener).click();
    await dialog.getByLabel("Label").fill(label);
    await dialog.getByRole("radio", { name: type, exact: true }).check();
    if (type === "Money") await dialog.getByLabel("Currency").fill("EUR").then(() => assertAccessible(page));
    await button(dialog, "Add field").click();
    await dialog.waitFor({ state: "detached" });
  }
  await addField("Add a field", "Unit price", "Money");
  await addField("Add a field", "Steps", "Repeater");
  await addField("Add a field to steps", "Action", "Text");
  await button(page, "Unit price").click();
  await dialog.getByLabel("Minimum amount").fill("nothing");
  await button(dialog, "Save").click();
  await dialog.getByRole("alert").waitFor();
  await dialog.getByLabel("Minimum amount").fill("1");
  await button(dialog, "Save").click();
  await button(page, "Actions for Steps").click();
  await page.getByRole("menuitem", { name: "Move up" }).click();
  const schema = async () => (await call<{ collections: { slug: string; fields: object[] }[] }>(agent, "content_list_collections", {})).collections.find(({ slug }) => slug === "recipes");
  await settlesOn(async () => (await schema())?.fields.slice(1), [
    { name: "steps", type: "repeater", fields: [{ name: "action", type: "text" }] },
    { name: "unitPrice", type: "money", min: "1", currency: "EUR" },
  ]);
  await assertAccessible(page);
  const types = { count: "number", vegan: "boolean", picked: "date", served: "dateTime", source: "url", contact: "email", embed: "html", data: "json", notes: "markdown", picture: "media" };
  const more = [{ name: "level", type: "select", choices: ["Easy", "Hard"] }, { name: "story", type: "relation", target: "posts" }];
  await call(agent, "content_set_collection", { slug: "recipes", fields: [...Object.entries(types).map(([name, type]) => ({ name, type })), ...more] });

  await page.getByRole("link", { name: "Recipes" }).click();
  await button(page, "New entry").click();
  await page.getByLabel("Contact").fill("not an address");
  const typed = { Title: "Matcha", "Unit price": "12.5", Count: "12345678901234567.5", Picked: "2031-03-09", Served: "2031-07-01T18:30", Source: "https://example.test/", Data: '{"a": [1]}' };
  for (const [label, text] of Object.entries(typed)) await page.getByLabel(label, { exact: true }).fill(text);
  await page.locator("[aria-invalid=true]").waitFor();
  await page.getByLabel("Contact").fill("cook@example.test");
  await page.getByLabel("Vegan").check();
  await page.getByLabel("Level").selectOption("Hard");
  await page.getByRole("textbox", { name: "Embed" }).fill("<b>Hot</b>");
  await page.getByRole("textbox", { name: "Notes" }).pressSequentially("Whisk *well*");
  await page.getByLabel("Story").fill("rela");
  await page.getByRole("option", { name: "Related post" }).click();
  await button(page, "Choose").click();
  await dialog.locator("input[type=file]").first().setInputFiles(photo(2));
  await page.getByRole("link", { name: "photo-2.jpg" }).waitFor();
  const row = (number: number) => page.getByRole("group", { name: `Row ${number}` });
  for (const [index, action] of ["Sift", "Whisk"].entries()) {
    await page.locator(".repeater-add:not([aria-busy])").click();
    await row(index + 1).getByLabel("Action").fill(action);
  }
  await assertAccessible(page);

  const stored = async () => (await entryOf(agent, openId(page))).fields as Record<string, unknown> & { steps: { id: string; action: string }[] };
  await settlesOn(async () => (await stored()).steps.map(({ action }) => action), ["Sift", "Whisk"]);
  const { steps, picture, ...plain } = await stored();
  assert.equal(typeof picture, "string");
  assert.deepEqual(plain, {
    title: "Matcha", unitPrice: "12.50", count: "12345678901234567.5", vegan: true, picked: "2031-03-09", served: "2031-07-01T16:30:00Z", source: "https://example.test/",
    contact: "cook@example.test", embed: "<b>Hot</b>", data: { a: [1] }, notes: "Whisk *well*", level: "Hard", story: post,
  });

  await row(2).getByLabel("Action").fill("Whisk hard");
  await button(row(2), "Move up").click();
  await settlesOn(async () => (await stored()).steps, [{ ...steps[1], action: "Whisk hard" }, steps[0]]);
});

test("records are for those who may read them, and a reader is offered no change", async (context) => {
  const admin = await openAdmin(context, { colorScheme: "dark" });
  if (!admin) return;
  const { browser, daybook, page, agent } = admin;
  await call(agent, "content_set_collection", { slug: "messages", records: true, fields: [{ name: "name", type: "text" }, { name: "message", type: "longText" }] });
  await createEntry(agent, { name: "A visitor", message: "<b>Do you ship?</b>" }, { collection: "messages" });
  await createEntry(agent, { title: "To read", body: "Only words." });
  await page.goto("/admin/content/messages");
  await page.getByRole("cell", { name: "<b>Do you ship?</b>" }).waitFor();
  await assertAccessible(page);

  const reader = await newVisitor(context, browser, daybook);
  await joinAs("designer", reader, daybook);
  await reader.goto("/admin/content");
  await reader.getByRole("link", { name: "To read" }).waitFor();
  assert.deepEqual(await reader.getByRole("navigation", { name: "Collections" }).getByRole("link").allInnerTexts(), ["Posts"]);
  assert.equal(await button(reader, "New post").or(reader.getByRole("checkbox")).count(), 0);
  await reader.getByRole("link", { name: "To read" }).click();
  await reader.locator("[contenteditable=false]").getByText("Only words.").waitFor();
  assert.equal(await button(reader, "Publish").count(), 0);
  assert.ok(!(await reader.getByLabel("Slug").isEditable()));
});

test("files are dropped, described, traced, replaced and deleted", async (context) => {
  const admin = await openAdmin(context);
  if (!admin) return;
  const { page, agent } = admin;
  const files = async () => (await call<{ media: { id: string; alt?: string; bytes: number; status: string }[] }>(agent, "list_media", {})).media;
  const dialog = page.getByRole("dialog");
  await page.goto("/admin/media");
  const dataTransfer = await page.evaluateHandle((bytes) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], "dropped.jpg"));
    transfer.items.add(new File(["MZ"], "program.exe"));
    return transfer;
  }, [...photo(1).buffer]);
  await page.getByText("No files yet").dispatchEvent("drop", { dataTransfer });
  await page.getByRole("listitem").filter({ hasText: "program.exe" }).getByRole("alert").waitFor();
  await button(page, "Dismiss program.exe").click();
  const tile = page.getByRole("button", { name: /^dropped\.jpg/ });
  await tile.waitFor();
  await assertAccessible(page);

  await tile.click();
  await dialog.getByLabel("Alt text").pressSequentially("A watch");
  await settlesOn(async () => (await files()).map(({ alt }) => alt), ["A watch"]);
  const [first] = await files();
  const post = await createEntry(agent, { title: "Uses it", featuredMedia: first?.id }, { status: "published" });
  await dialog.getByRole("link", { name: "Uses it" }).waitFor();
  assert.ok(await button(dialog, "Delete").isDisabled());
  await assertAccessible(page);

  await dialog.locator("input[type=file]").setInputFiles(photo(2));
  await settlesOn(async () => (await files())[0]?.bytes === first?.bytes, false);
  await button(dialog, "Publish").click();
  await settlesOn(async () => (await files())[0]?.status, "published");

  await call(agent, "content_delete_document", { documentId: post });
  await button(dialog, "Delete").click();
  await page.getByText("No files yet").waitFor();
  await button(page, "Undo").click();
  await tile.waitFor();
});
