// A form from the insert panel to the inbox, and a review from its form to the page, sent with JavaScript off.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, newVisitor } from "./harness/admin.ts";
import { openEditor, openPage } from "./harness/canvas.ts";
import { call } from "./harness/mcp.ts";
import { eventually } from "./harness/waiting.ts";

test("inserted blocks take a message and a review, and the admin deals with both", async (t) => {
  const editor = await openEditor(t, "<h1>Bakery</h1>");
  if (!editor) return;
  const { page, browser, daybook, agent, pageId } = editor;
  async function insert(documentId: string, blocks: Record<string, string>) {
    await page.getByRole("button", { name: "Insert", exact: true }).click();
    for (const [name, mark] of Object.entries(blocks)) {
      await page.getByRole("searchbox", { name: "Search blocks" }).fill(name);
      await page.getByRole("button", { name, exact: true }).click();
      await eventually(async () => assert.match((await call<{ html: string }>(agent, "site_read_document", { documentId })).html, new RegExp(mark)));
      await page.keyboard.press("Escape");
    }
  }
  await insert(pageId, { "Contact form": "messages" });
  const template = await call<{ pageId: string }>(agent, "site_add_page", { kind: "template", title: "Post", target: "entries:posts", html: "<h1>{{ entry.title }}</h1>" });
  await call(agent, "content_create_document", { collection: "posts", status: "published", fields: { title: "Rye" } });
  await openPage(page, template.pageId);
  await insert(template.pageId, { Rating: "ratingAverage", "Review list": "entry.reviews", "Review form": 'data-collection="reviews"' });
  daybook.run("call", "site_publish", JSON.stringify({ all: true }));

  const visitor = await newVisitor(t, browser, daybook, { javaScriptEnabled: false });
  await visitor.goto("/");
  // Spaces get past the browser's own check.
  await visitor.getByLabel("Name").fill("  ");
  await visitor.getByLabel("Email").fill("ada@example.test");
  await visitor.getByLabel("Message").fill("Two <b>loaves</b>,\nplease");
  await visitor.getByRole("button", { name: "Send message" }).click();
  await visitor.getByText("Fill this in.").waitFor();
  assert.equal(await visitor.getByLabel("Message").inputValue(), "Two <b>loaves</b>,\nplease");
  await visitor.getByLabel("Name").fill("Ada");
  await visitor.getByRole("button", { name: "Send message" }).click();
  await visitor.getByRole("status").getByText("We will write back soon.").waitFor();

  await visitor.goto("/blog/rye");
  await visitor.getByLabel("4 out of 5").check();
  await visitor.getByLabel("Name").fill("Ben");
  await visitor.getByLabel("Review").fill("A fine crust.");
  await visitor.getByRole("button", { name: "Send review" }).click();
  await visitor.getByRole("status").waitFor();
  assert.equal(await visitor.getByText("A fine crust.").count(), 0);

  await page.goto("/admin/reviews");
  await page.getByText("A fine crust.").waitFor();
  await assertAccessible(page);
  await page.getByRole("button", { name: "Approve" }).click();
  await page.getByText("Nothing is waiting").waitFor();
  await visitor.goto("/blog/rye");
  await visitor.getByText("★★★★☆ 4 (1)").waitFor();
  await visitor.getByText("A fine crust.").waitFor();

  await page.getByRole("link", { name: "Forms" }).click();
  await page.getByRole("button", { name: "Unread Ada" }).click();
  await page.getByRole("definition").getByText("Two <b>loaves</b>").waitFor();
  await page.getByRole("img", { name: "Unread" }).waitFor({ state: "detached" });
  await assertAccessible(page);
  await page.getByRole("button", { name: "More for this submission" }).click();
  await page.getByRole("menuitem", { name: "Erase for good" }).click();
  await page.getByRole("button", { name: "Erase", exact: true }).click();
  await page.getByText("Nothing has been sent yet").waitFor();
  await page.getByRole("button", { name: "Notices" }).click();
  await page.getByLabel("Email addresses").fill("shop@example.test");
  await page.getByRole("button", { name: "Save" }).click();
  await eventually(() => assert.match(daybook.run("call", "get_integration_settings"), /"notifyTo": ?true/));
  assert.doesNotMatch(daybook.run("log", "export"), /loaves|ada@/);
});
