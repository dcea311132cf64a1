// The writing view, in a browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, button, joinAs, newVisitor, openAdmin } from "./harness/admin.ts";
import { call } from "./harness/mcp.ts";
import { settlesOn } from "./harness/waiting.ts";
import { createEntry, entryOf, openId, photo, saved, selectWord } from "./harness/writing.ts";

const ODD_MARKDOWN = `Brewing _notes_ with \\*stars\\* and a speling slip,[^1]
wrapped by hand.

| Tea    | Heat |
|:-------|-----:|
| Sencha |   70 |

7. Warm the pot
8. Pour

   \`\`\`sh
   steep --minutes 3
   \`\`\`

<div class='aside'><img src=x onerror="throw 1"></div>

[^1]: From the importer.
`;

test("a writer's day: write, illustrate, publish, schedule, translate, delete and bring back", async (context) => {
  const admin = await openAdmin(context, { timezoneId: "Asia/Tokyo" });
  if (!admin) return;
  const { page, agent, daybook } = admin;
  const body = page.getByRole("textbox", { name: "Body" });
  await page.getByRole("link", { name: "Content", exact: true }).click();
  await page.getByText("Nothing in Posts yet").waitFor();
  await button(page, "New post").click();
  await body.waitFor();
  const id = openId(page);

  await button(page, "Publish").click();
  await page.getByText("The required field “title” is empty.").waitFor();
  await page.getByLabel("Title", { exact: true }).pressSequentially("First");
  await settlesOn(() => page.getByLabel("Slug").inputValue(), "first");
  await page.keyboard.type(" flush\nIt came **early** this year.\n## Notes\n- green\nsweet\n\n/ima\n");
  await page.getByRole("dialog").locator("input[type=file]").first().setInputFiles(photo(1));
  await body.locator("img[src*=media]").waitFor();
  await selectWord(body, "year");
  await button(page, "Link").click();
  await page.getByLabel("Link address").fill("example.test/harvest");
  await page.keyboard.press("Enter");
  await page.getByLabel("Tags").pressSequentially("Tea,Spring\n");
  await assertAccessible(page);

  await button(page, "Preview").click();
  await page.frameLocator("iframe").getByRole("link", { name: "year" }).waitFor();
  await button(page, "Close").click();

  await selectWord(body, "sweet", "after");
  await page.keyboard.type(" indeed");
  await button(page, "Publish").click();
  await button(page, "View").waitFor();
  const live = await call<{ slug: string; fields: { body: string; tags: string[] } }>(agent, "content_get_document", { documentId: id, version: "live" });
  assert.equal(live.slug, "first-flush");
  assert.deepEqual(live.fields.tags, ["Tea", "Spring"]);
  assert.equal(
    live.fields.body.replace(/media\/\w+/, "media/ID"),
    "It came **early** this [year](https://example.test/harvest).\n\n## Notes\n\n- green\n- sweet indeed\n\n![](/media/ID/photo-1.jpg)",
  );
  assert.match(await (await fetch(`${daybook.url}/blog/first-flush`)).text(), /sweet indeed/);

  await page.getByLabel("Title", { exact: true }).fill("First flush, revised");
  await button(page, "More ways to publish").click();
  await page.getByRole("menuitem", { name: "Schedule…" }).click();
  await page.getByLabel("Date and time").fill("2090-03-09T09:00");
  await button(page, "Schedule").click();
  await page.getByText("Goes live on").waitFor();
  const scheduled = await entryOf(agent, id);
  assert.deepEqual([scheduled.scheduledAt, scheduled.slug], ["2090-03-09T00:00:00Z", "first-flush"]);

  await page.getByText("Translations").click();
  await button(page, "Add a translation").click();
  await page.getByLabel("Language").fill("fr");
  await button(page, "Add").click();
  await page.waitForURL((url) => !url.pathname.endsWith(id));
  await page.getByText("/fr/blog/").waitFor();
  await button(page, "More actions").click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await page.getByText("1 entry").waitFor();
  await button(page, "Recently deleted").click();
  await button(page, "Bring back First flush, revised").click();
  await page.getByText("2 entries").waitFor();

  await createEntry(agent, { title: "Other", body: "A sweet sencha." });
  await page.goto("/admin/content/posts?q=sencha");
  await button(page, "Search all text").click();
  await settlesOn(() => page.getByRole("table").getByRole("link").allInnerTexts(), ["Other"]);
  await page.getByRole("searchbox").fill("coffee");
  await page.getByText("No entry matches").waitFor();
});

test("opening Markdown logs nothing, and fixing one word changes only that word", async (context) => {
  const admin = await openAdmin(context);
  if (!admin) return;
  const { page, agent } = admin;
  const id = await createEntry(agent, { title: "Brewing", body: ODD_MARKDOWN });
  const changes = async () => (await call<{ events: unknown[] }>(agent, "history_list", { documentId: id })).events.length;
  const body = page.getByRole("textbox", { name: "Body" });
  await page.goto(`/admin/content/${id}`);
  await body.getByRole("cell", { name: "Sencha" }).click();
  await page.getByRole("radio", { name: "Markdown" }).click();
  await body.getByText("[^1]: From").click();
  await page.getByRole("radio", { name: "Rich text" }).click();
  await body.getByText("Warm the pot").click();
  await page.keyboard.press("Control+s");
  await page.getByText("Daybook saves as you type").waitFor();
  assert.equal(await changes(), 1);

  await selectWord(body, "speling");
  await page.keyboard.insertText("spelling");
  await settlesOn(async () => (await entryOf(agent, id)).fields.body, ODD_MARKDOWN.replace("speling", "spelling"));
  assert.equal(await changes(), 2);
});

test("an agent's edits arrive around the caret, and nothing typed is lost to a crash or a refusal", async (context) => {
  const admin = await openAdmin(context);
  if (!admin) return;
  const { page, agent, daybook } = admin;
  const id = await createEntry(agent, { title: "Shared", body: "Opening words.\n\nThe middle part.\n\nClosing words.", excerpt: "One two three" });
  const replace = async (oldText: string, newText: string, fieldId = "body") =>
    call(agent, "content_replace_text", { documentId: id, fieldId, oldText, newText, baseSeq: (await entryOf(agent, id)).seq });
  const stored = async () => (await entryOf(agent, id)).fields.body;
  const body = page.getByRole("textbox", { name: "Body" });
  await page.goto(`/admin/content/posts/${id}`);

  await selectWord(body, "middle", "after");
  await page.keyboard.type(" and");
  await replace("Opening", "# New\n\nA longer opening, in");
  await page.keyboard.type(" best");
  await replace("Closing", "Last");
  await body.getByText("Last words.").waitFor();
  await page.keyboard.type(" known");
  await settlesOn(stored, "# New\n\nA longer opening, in words.\n\nThe middle and best known part.\n\nLast words.");

  await page.getByRole("radio", { name: "Markdown" }).click();
  await selectWord(page.locator(".cm-content"), "Last", "after");
  const sentence = " of all, typed while the agent goes on working,";
  const agentWorks = async () => {
    for (const [old, next] of [["longer", "wider"], ["wider", "deeper"], ["deeper", "longer"]] as const) await replace(old, next);
  };
  await Promise.all([page.keyboard.type(sentence, { delay: 20 }), agentWorks()]);
  await settlesOn(stored, `# New\n\nA longer opening, in words.\n\nThe middle and best known part.\n\nLast${sentence} words.`);
  await page.getByRole("radio", { name: "Rich text" }).click();

  const excerpt = page.getByLabel("Excerpt");
  await excerpt.focus();
  await excerpt.evaluate((input: HTMLTextAreaElement) => input.setSelectionRange(7, 7));
  await replace("One", "Exactly one", "excerpt");
  await settlesOn(() => excerpt.inputValue(), "Exactly one two three");
  await page.keyboard.type(",");
  assert.equal(await excerpt.inputValue(), "Exactly one two, three");

  await saved(page);
  await daybook.stop();
  await selectWord(body, "known", "after");
  await page.keyboard.type(" offline");
  await page.getByText("Offline", { exact: true }).waitFor();
  await page.goto("about:blank");
  await daybook.start();
  await page.goto(`/admin/content/posts/${id}`);
  await body.getByText("best known offline part").waitFor();

  await createEntry(agent, { title: "Taken" });
  await page.getByLabel("Slug").fill("taken");
  await button(page, "Publish").click();
  await page.getByText("One of your changes is not saved").waitFor();
  await page.reload();
  await button(page, "Not saved").click();
  assert.equal(await page.getByLabel("Slug").inputValue(), "taken");
  await button(page, "Discard my change").click();
  await settlesOn(() => page.getByLabel("Slug").inputValue(), "shared");
});

test("a client writes and publishes on a phone, and sees no more than their role allows", async (context) => {
  const admin = await openAdmin(context);
  if (!admin) return;
  const { browser, agent, daybook } = admin;
  const id = await createEntry(agent, { title: "<img src=x onerror=alert(1)> and a title that is far too long for one line", body: ODD_MARKDOWN });
  const page = await newVisitor(context, browser, daybook, { viewport: { width: 375, height: 700 }, isMobile: true, hasTouch: true, colorScheme: "dark" });
  await joinAs("client", page, daybook);
  await button(page, "Menu").tap();
  await page.getByRole("link", { name: "Content", exact: true }).tap();
  const overflowing = () => page.evaluate(() => [...document.querySelectorAll("html, main, .entry-table, header")].filter((box) => box.scrollWidth > box.clientWidth).length);

  const row = page.getByRole("link", { name: "<img src=x" });
  await row.waitFor();
  assert.equal(await page.getByRole("link", { name: "Fields" }).count(), 0);
  assert.equal(await overflowing(), 0);
  await assertAccessible(page);
  await row.tap();
  await selectWord(page.getByRole("textbox", { name: "Body" }), "Pour", "after");
  await page.keyboard.type(" slowly");
  assert.equal(await overflowing(), 0);
  await assertAccessible(page);
  await button(page, "Details").tap();
  await page.getByLabel("Excerpt").fill("From a phone");
  await button(page, "Close details").tap();
  await button(page, "Publish").tap();
  await button(page, "View").waitFor();
  const { status, fields } = await entryOf(agent, id);
  assert.deepEqual([status, fields.excerpt, fields.body], ["published", "From a phone", ODD_MARKDOWN.replace("Pour", "Pour slowly")]);
});

test("when two change the same word the writer chooses, and no one publishes what they have not seen", async (context) => {
  const admin = await openAdmin(context);
  if (!admin) return;
  const { page, agent } = admin;
  const long = (colour: string) => `${"A long opening. ".repeat(200)}The tea is ${colour} today.`;
  const id = await createEntry(agent, { title: "Contested", body: long("green") });
  const stored = async () => (await entryOf(agent, id)).fields.body;
  const body = page.getByRole("textbox", { name: "Body" });
  await page.goto(`/admin/content/posts/${id}`);
  await body.waitFor();
  /** The agent writes while the page hears nothing of it. */
  async function unheard(fields: object, meanwhile: () => Promise<void>) {
    await page.route("**/content_get_document", (route) => route.abort());
    await call(agent, "content_set_document_fields", { documentId: id, fields, baseSeq: (await entryOf(agent, id)).seq });
    await meanwhile();
    await page.unroute("**/content_get_document");
  }
  const retype = (word: string, typed: string, choice: string) => async () => {
    await selectWord(body, word);
    await page.keyboard.insertText(typed);
    await button(page, choice).waitFor();
  };

  await unheard({ body: long("black") }, retype("green", "white", "Keep theirs"));
  await settlesOn(() => page.getByRole("dialog").locator("mark").allInnerTexts(), ["black", "white"]);
  await button(page, "Keep theirs").click();
  await body.getByText("The tea is black today.").waitFor();
  await unheard({ body: long("red") }, retype("black", "yellow", "Keep mine"));
  await button(page, "Keep mine").click();
  await settlesOn(stored, long("yellow"));

  await unheard({ excerpt: "Not yet seen" }, async () => {
    await button(page, "Publish").click();
    await page.getByText("which you have not seen").waitFor();
  });
  assert.equal((await entryOf(agent, id)).status, "draft");

  await settlesOn(() => page.getByLabel("Excerpt").inputValue(), "Not yet seen");

  await call(agent, "content_delete_document", { documentId: id });
  await button(page, "Bring it back").click();
  await body.getByText("The tea is yellow today.").waitFor();
});

test("pasted Markdown, tables, tasks and code are written with the keyboard alone", async (context) => {
  const admin = await openAdmin(context);
  if (!admin) return;
  const { page, agent } = admin;
  const id = await createEntry(agent, { title: "Keys" });
  const body = page.getByRole("textbox", { name: "Body" });
  await page.goto(`/admin/content/posts/${id}`);
  await body.focus();
  await body.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "## Pasted\n\nWith **bold** words");
    text.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  });
  await page.keyboard.type(".[^1]\n/table\n");
  for (const cell of ["A", "B", "C", "1"]) await page.keyboard.type(cell).then(() => page.keyboard.press("Tab"));
  await page.keyboard.type("\n\n/task\nDone");
  await page.keyboard.press("Control+Enter");
  await page.keyboard.type("\nOpen\n\n```brew");
  await page.keyboard.press("Control+k");
  await page.keyboard.type("sh\n\n\n\n[^1]: A note");
  await settlesOn(
    async () => (await entryOf(agent, id)).fields.body,
    "## Pasted\n\nWith **bold** words.[^1]\n\n| A | B | C |\n| --- | --- | --- |\n| 1 |  |  |\n\n- [x] Done\n- [ ] Open\n\n```sh\nbrew\n```\n\n[^1]: A note",
  );
});

test("a new post that is left blank is dropped, one that anyone wrote in stays, and the palette finds it", async (context) => {
  const admin = await openAdmin(context);
  if (!admin) return;
  const { page, agent } = admin;
  const title = page.getByRole("textbox", { name: "Title", exact: true });
  const ids = async () => (await call<{ documents: { id: string }[] }>(agent, "content_list_documents", { collection: "posts" })).documents.map(({ id }) => id).sort();
  async function visitNewPost(meanwhile?: (documentId: string) => Promise<unknown>) {
    await button(page, "New post").click();
    await title.waitFor();
    const id = openId(page);
    await meanwhile?.(id);
    await page.getByRole("link", { name: "Back to Posts" }).click();
    return id;
  }
  await page.goto("/admin/content/posts");
  const typed = await visitNewPost(() => title.fill("Oolong notes"));
  const helped = await visitNewPost((documentId) => call(agent, "content_set_document_fields", { documentId, fields: { body: "Steep briefly." } }));
  await visitNewPost();
  await settlesOn(ids, [typed, helped].sort());

  await saved(page);
  await page.keyboard.press("Control+k");
  await page.keyboard.type("oolong");
  await page.getByRole("option", { name: "Oolong notes", selected: true }).waitFor();
  await page.keyboard.press("Enter");
  await title.waitFor();
  assert.equal(openId(page), typed);
});
