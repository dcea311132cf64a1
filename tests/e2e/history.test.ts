// History, review and the audit, as an owner, a reviewer and an auditor use them.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test, type TestContext } from "node:test";

import type { Page } from "playwright-core";

import { assertAccessible, button, newVisitor, openAdmin } from "./harness/admin.ts";
import { call, connectAgent, type McpClient } from "./harness/mcp.ts";

const SLY = "<img src=x onerror=alert(1)>";

const goTo = (page: Page, name: string) => page.getByRole("link", { name, exact: true }).click();
const frame = (page: Page, side: string) => page.frameLocator(`iframe[title^="${side}:"]`);
const shows = (page: Page, side: string, words: string) => frame(page, side).getByText(words, { exact: true }).waitFor();
const setText = (agent: McpClient, nodeId: string, text: string) => call(agent, "site_update_node_props", { nodeId, patch: { text } });

async function submit(page: Page, label: string) {
  await page.getByRole("dialog").getByRole("button", { name: label, exact: true }).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

/** A site whose owner has made a home page with a heading and a paragraph. */
async function teaHouse(t: TestContext) {
  const admin = await openAdmin(t, { viewport: { width: 1440, height: 900 } });
  if (!admin) return undefined;
  const { daybook, browser } = admin;
  const asOwner = (tool: string, input: object) => JSON.parse(daybook.run("call", tool, JSON.stringify(input)));
  const { rootNodeId } = asOwner("site_add_page", { title: "Home", slug: "index" });
  const [heading, paragraph] = asOwner("site_insert_html", { parentId: rootNodeId, html: "<h1>Green tea</h1><p>Open daily</p>" }).nodeIds as [string, string];
  return {
    ...admin,
    asOwner,
    heading,
    paragraph,
    draft: (): string => asOwner("site_read_document", { documentId: "index" }).html.replace(/<[^>]+>/g, "|"),
    connect: (label: string, ...flags: string[]) => connectAgent(t, { url: daybook.url, token: daybook.run("token", "create", "--label", label, ...flags) }),
    async invite(role: string) {
      const { link } = asOwner("user_invite", { email: `${role}@example.test`, role });
      const page = await newVisitor(t, browser, daybook, { viewport: { width: 1440, height: 900 }, colorScheme: "dark" });
      await page.goto(`/admin${link.split("/admin")[1]}`);
      await page.getByLabel("Your name").fill(`The ${role}`);
      await page.getByLabel("Password").fill("three green teas");
      await button(page, "Continue").click();
      return page;
    },
  };
}

test("an owner watches an agent change a page, undoes its work around their own, and restores a snapshot", async (t) => {
  const site = await teaHouse(t);
  if (!site) return;
  const { page, agent, heading, paragraph, asOwner, draft } = site;
  await goTo(page, "History");
  await button(page, "Name a snapshot").click();
  await page.getByRole("dialog").getByLabel("Name").fill("Opening day");
  await submit(page, "Save snapshot");

  await setText(agent, heading, "Black tea");
  await shows(page, "After", "Black tea");
  await shows(page, "Before", "Green tea");
  await page.waitForFunction(() => {
    const marks = [...document.querySelectorAll("iframe")].map(({ contentDocument, contentWindow }) => {
      const inner = contentWindow as typeof window;
      const words = [...inner.CSS.highlights.values()].flatMap((ranges) => [...ranges].map(String));
      return `${inner.getComputedStyle(contentDocument?.querySelector("h1") as Element).outlineStyle} ${words}`;
    });
    return marks.join() === "solid Green,solid Black";
  });
  await setText(agent, paragraph, "Closed today");
  await shows(page, "After", "Closed today");

  await page.getByRole("slider").press("ArrowLeft");
  await shows(page, "After", "Open daily");
  await page.reload();
  await shows(page, "Before", "Green tea");
  await assertAccessible(page);
  await page.getByLabel("Document", { exact: true }).selectOption({ label: "Home" });
  await page.getByText("4 of 4").waitFor();
  await page.getByRole("slider").dragTo(page.getByRole("slider"), { targetPosition: { x: 1, y: 18 } });
  await page.getByText("It is not there yet").waitFor();

  asOwner("site_update_node_props", { nodeId: heading, patch: { text: "White tea" } });
  await page.getByLabel("Who").selectOption({ label: "Agent" });
  await button(page, "Undo everything it did…").click();
  await page.getByText("Later work is in the way. 1 change will stay").waitFor();
  await shows(page, "Afterwards", "Open daily");
  await assertAccessible(page);
  assert.match(draft(), /Closed today/);
  await submit(page, "Revert 1 change");
  assert.match(draft(), /White tea\W+Open daily/);

  await goTo(page, "Snapshots");
  await page.getByRole("button", { name: "Opening day" }).click();
  await button(page, "Restore…").click();
  await shows(page, "Afterwards", "Green tea");
  await submit(page, "Restore");
  await page.getByText("No draft has changed since").waitFor();
  assert.match(draft(), /Green tea\W+Open daily/);

  await goTo(page, "Timeline");
  await call(agent, "site_apply_css", { css: "h1{color:teal}" });
  await call(agent, "site_apply_css", { css: "h1{color:olive}" });
  await page.locator("del", { hasText: "teal" }).waitFor();
  await button(page, "Revert…").click();
  await submit(page, "Revert 1 change");
  assert.match(asOwner("site_read_styles", {}).css, /teal/);
});

test("a reviewer accepts only what they have seen, and rejects a conflicting proposal with a note", async (t) => {
  const site = await teaHouse(t);
  if (!site) return;
  const { heading, paragraph, draft } = site;
  const page = await site.invite("designer");
  await goTo(page, "Proposals");
  await page.getByText("No proposals yet").waitFor();
  assert.equal(await page.getByRole("link", { name: "Audit" }).count(), 0);

  const [writer, rival] = [await site.connect("Writer", "--preset", "full", "--propose"), await site.connect(SLY, "--preset", "full", "--propose")];
  await setText(writer, heading, "Black tea");
  await call(writer, "proposal_submit", { note: "A bolder heading" });
  await shows(page, "Proposed", "Black tea");
  await shows(page, "Original", "Green tea");
  await setText(rival, heading, "White tea");
  await call(rival, "proposal_submit", { note: "A paler heading" });

  await button(page, "Preview link").click();
  const preview = await page.context().request.get(await page.getByRole("dialog").locator("pre").innerText());
  assert.match(await preview.text(), /Black tea/);
  await page.keyboard.press("Escape");

  await setText(writer, paragraph, "Closed today");
  await page.getByText("changed this proposal after you opened it").waitFor();
  await shows(page, "Proposed", "Closed today");
  assert.ok(await button(page, "Accept").isDisabled());
  await assertAccessible(page);
  await button(page, "I have looked again").click();
  await button(page, "Accept").click();
  await page.getByText("Accepted by The designer").waitFor();
  assert.match(draft(), /Black tea\W+Closed today/);

  await page.getByRole("link", { name: SLY }).click();
  await page.getByText("It conflicts with later work").waitFor();
  assert.ok(await button(page, "Accept").isDisabled());
  await button(page, "Reject…").click();
  await page.getByLabel("Note").fill("We went darker");
  await submit(page, "Reject");
  const { proposals } = await call<{ proposals: { answer: string }[] }>(rival, "proposal_list", { status: "rejected" });
  assert.deepEqual(proposals.map(({ answer }) => answer), ["We went darker"]);
});

test("an auditor finds a refusal, replays a run, exports it and checks the chain, and an owner erases a secret", async (t) => {
  const site = await teaHouse(t);
  if (!site) return;
  const { agent, heading, paragraph } = site;
  const page = await site.invite("auditor");
  await goTo(page, "Audit");
  const reader = await site.connect(SLY, "--preset", "read-only");
  await reader.callTool({ name: "site_update_node_props", arguments: { nodeId: heading, patch: { text: SLY } } });
  await call(agent, "site_read_document", { documentId: "index" });
  await setText(agent, heading, "Black tea");
  await setText(agent, paragraph, "The door code is 7461-swordfish");
  await page.locator("[data-series=denied] dd", { hasText: /^1$/ }).waitFor();
  await page.getByRole("row").filter({ hasText: "Changed the paragraph" }).waitFor();
  await assertAccessible(page);

  await page.getByLabel("Outcome").selectOption("denied");
  await page.getByRole("row").nth(2).waitFor({ state: "detached" });
  await button(page, "Export").click();
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("menuitem", { name: "NDJSON" }).click()]);
  assert.equal(JSON.parse(await text(await download.createReadStream())).connector, SLY);
  await button(page, "site_update_node_props").click();
  await page.getByRole("dialog").getByText(JSON.stringify({ text: SLY })).waitFor();
  await assertAccessible(page);

  await page.goto("/admin/audit");
  await button(page, "site_read_document").click();
  await goTo(page, "Replay this run");
  await shows(page, "The draft at this point", "Green tea");
  await page.locator(".step[aria-current]").press("ArrowDown");
  await shows(page, "After", "Black tea");
  await shows(page, "After", "Open daily");
  assert.equal(await page.getByRole("button", { name: /Revert/ }).count(), 0);
  await assertAccessible(page);

  await page.goto("/admin/audit/chain");
  await page.getByText("The chain is intact").waitFor();
  assert.equal(await page.getByRole("link", { name: "Erasure" }).count(), 0);
  const checkpoint = await page.locator("pre").innerText();

  const owner = site.page;
  await owner.goto("/admin/audit/erase");
  await owner.getByLabel("Text to erase").fill("7461-swordfish");
  await button(owner, "Find what would go").click();
  await owner.getByRole("dialog").getByText("Home", { exact: true }).waitFor();
  assert.match(site.daybook.run("log", "export"), /swordfish/);
  await owner.getByRole("checkbox").check();
  await submit(owner, "Erase for good");
  assert.doesNotMatch(site.daybook.run("log", "export"), /swordfish/);

  await button(page, "Check again").click();
  await page.getByText("Text was removed from").waitFor();
  for (const [given, verdict] of [[checkpoint, "It matches"], [checkpoint.replace(/:.*/, `:${"0".repeat(64)}`), "It does not match"]] as const) {
    await page.getByLabel("Checkpoint", { exact: true }).fill(given);
    await button(page, "Check it").click();
    await page.getByText(verdict).waitFor();
  }
  await assertAccessible(page);
});

test("a client may accept new words, and is told in plain words why not a new layout", async (t) => {
  const site = await teaHouse(t);
  if (!site) return;
  const proposer = await site.connect("Writer", "--preset", "full", "--propose");
  await setText(proposer, site.heading, "Black tea");
  const page = await site.invite("client");
  await page.getByRole("link", { name: "1 proposal still being written" }).click();
  await shows(page, "Proposed", "Black tea");
  await button(page, "Accept").click({ trial: true });

  await call(proposer, "site_delete_node", { nodeId: site.paragraph });
  await page.getByText("needs the right “Change the layout”").waitFor();
  assert.equal(await button(page, "Accept").count(), 0);

  await goTo(page, "History");
  await page.getByTitle("needs the right").getByRole("button", { name: "Revert…", disabled: true }).waitFor();
  await setText(site.agent, site.heading, "White tea");
  await button(page, "Revert…").click();
  await shows(page, "Now", "White tea");
});
