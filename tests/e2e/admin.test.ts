// The admin app, as the people who run a site use it.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import type { Page } from "playwright-core";

import { assertAccessible, button, newVisitor, openAdmin, signIn, tabTo } from "./harness/admin.ts";
import { launchBrowser } from "./harness/browser.ts";
import { EMAIL, PASSWORD, startWithoutOwner } from "./harness/daybook.ts";
import { call, connectAgent } from "./harness/mcp.ts";

const goTo = (page: Page, name: string) => page.getByRole("navigation", { name: "Main" }).getByRole("link", { name, exact: true }).click();
const row = (page: Page, text: string) => page.getByRole("row").filter({ hasText: text });

async function choose(page: Page, subject: string, action: string) {
  await button(page, `Actions for ${subject}`).click();
  await page.getByRole("menuitem", { name: action }).click();
}

/** Submits the open dialog, and waits until it has closed. */
async function submit(page: Page, label: string) {
  const submitButton = page.getByRole("dialog").getByRole("button", { name: label, exact: true });
  await submitButton.click();
  await submitButton.waitFor({ state: "detached" });
}

test("an owner sets up a site, connects an agent, publishes its work and revokes it", async (t) => {
  const browser = await launchBrowser(t);
  if (!browser) return;
  const link = await startWithoutOwner(t);
  const url = new URL(link).origin;
  const page = await newVisitor(t, browser, { url });

  await page.goto(link);
  await page.getByLabel("Site name").fill("Tea House");
  await page.getByLabel("Your name").fill("Owner");
  await page.getByLabel("Email").fill(EMAIL);
  await page.getByLabel("Password").fill("short");
  await button(page, "Create site").click();
  await page.getByRole("alert").waitFor();
  await assertAccessible(page);
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Create site").click();

  await page.getByRole("link", { name: "Connect an agent" }).click();
  await page.getByLabel("Name").fill("Builder");
  await page.getByRole("radio", { name: "Designer" }).check();
  await submit(page, "Create connector");
  await page.getByRole("tab", { name: "Cursor" }).click();
  const { mcpServers } = JSON.parse(await page.getByRole("tabpanel").locator("pre").innerText());
  assert.equal(mcpServers.daybook.url, `${url}/mcp`);
  const agent = await connectAgent(t, { url, token: mcpServers.daybook.headers.Authorization.replace("Bearer ", "") });
  await call(agent, "get_context", {});
  await page.getByText("Connected", { exact: true }).waitFor();
  await submit(page, "Done");
  assert.doesNotMatch(await page.content(), /imcp_/);

  await goTo(page, "Home");
  await call(agent, "site_add_page", { title: "Spring teas", html: "<h1>First flush</h1>" });
  await page.getByRole("link", { name: "Spring teas" }).first().waitFor();
  await button(page, "Publish").click();
  await page.getByRole("list", { name: "What goes live" }).getByText("Spring teas").waitFor();
  await submit(page, "Publish now");
  assert.match(await (await fetch(`${url}/spring-teas`)).text(), /First flush/);

  await goTo(page, "Settings");
  await page.getByLabel("Name").fill("Harbour Teas");
  await button(page, "Save").click();
  await page.getByRole("link", { name: "Harbour Teas" }).waitFor();
  await page.getByRole("link", { name: "Redirects" }).click();
  await button(page, "New redirect").click();
  await page.getByLabel("From").fill("/teas");
  await page.getByLabel("To", { exact: true }).fill("/spring-teas");
  await submit(page, "Save");
  await button(page, "Publish 1 change").click();
  await page.getByRole("list", { name: "What goes live" }).waitFor();
  await submit(page, "Publish now");
  assert.equal((await fetch(`${url}/teas`)).url, `${url}/spring-teas`);

  await goTo(page, "MCP");
  await page.getByRole("link", { name: "Builder" }).click();
  await page.getByText("site_add_page").waitFor();
  await button(page, "Revoke").click();
  await submit(page, "Revoke");
  await page.getByText("Revoked", { exact: true }).waitFor();
  await assert.rejects(call(agent, "get_context", {}));
});

test("a page's picture follows its edits, and it is renamed, refused a taken address, deleted and brought back", async (t) => {
  const admin = await openAdmin(t);
  if (!admin) return;
  const { page, agent } = admin;
  const title = "<img src=x onerror=alert(1)>";
  await goTo(page, "Pages");
  await page.getByText("No pages yet").waitFor();
  const { rootNodeId } = await call<{ rootNodeId: string }>(agent, "site_add_page", { title: "Visit" });
  await call(agent, "site_add_page", { title, slug: "menu" });

  await call(agent, "site_insert_html", { parentId: rootNodeId, html: "<p>Open daily</p>" });
  await page.getByRole("listitem").filter({ hasText: "Visit" }).frameLocator("iframe").getByText("Open daily").waitFor();

  await choose(page, title, "Rename");
  await page.getByLabel("Title").fill("Our menu");
  await page.getByLabel("Slug").fill("visit");
  await button(page, "Rename").click();
  await page.getByRole("alert").getByText("visit").waitFor();
  assert.equal(await page.getByLabel("Title").inputValue(), "Our menu");
  await page.getByLabel("Slug").fill("our-menu");
  await submit(page, "Rename");

  await choose(page, "Our menu", "Delete");
  await submit(page, "Delete");
  assert.equal(await page.getByRole("link", { name: "Our menu" }).count(), 0);
  await button(page, "Undo").click();
  await page.getByRole("link", { name: "Our menu" }).waitFor();
});

test("what changes while the Publish dialog is open does not go live unseen", async (t) => {
  const admin = await openAdmin(t);
  if (!admin) return;
  const { page, agent, daybook } = admin;
  const { rootNodeId } = await call<{ rootNodeId: string }>(agent, "site_add_page", { title: "Menu" });
  await button(page, "Publish").click();
  await page.getByRole("list", { name: "What goes live" }).waitFor();
  await call(agent, "site_insert_html", { parentId: rootNodeId, html: "<p>Half a thought</p>" });

  await button(page, "Publish now").click();
  await page.getByRole("alert").getByText("Agent").waitFor();
  assert.equal((await fetch(`${daybook.url}/menu`)).status, 404);
});

test("an invited client sees only their part, gains more at once, and is shut out when disabled", async (t) => {
  const admin = await openAdmin(t);
  if (!admin) return;
  const { page, browser, daybook } = admin;
  await page.getByRole("link", { name: "Invite someone" }).click();
  await page.getByLabel("Email").fill("client@example.test");
  await page.getByRole("radio", { name: "Client" }).check();
  await submit(page, "Create invitation");
  const link = await page.getByRole("dialog").locator("pre").innerText();
  await submit(page, "Done");

  const client = await newVisitor(t, browser, daybook);
  await client.goto(link);
  await client.getByLabel("Your name").fill("Front desk");
  await client.getByLabel("Password").fill("three green teas");
  await button(client, "Continue").click();
  await goTo(client, "Pages");
  await client.getByText("No pages yet").waitFor();
  assert.equal(await button(client, "New page").count(), 0);
  assert.equal(await client.getByRole("link", { name: /^(People|MCP|Settings)$/ }).count(), 0);

  await choose(page, "Front desk", "Change role");
  await page.getByRole("radio", { name: "Designer" }).check();
  await submit(page, "Change role");
  await button(client, "New page").waitFor();
  await client.goto("/admin/people");
  await client.getByText("Your role cannot open this").waitFor();

  await choose(page, "Front desk", "Disable");
  await submit(page, "Disable");
  await row(page, "Front desk").getByText("Disabled").waitFor();
  await client.getByRole("dialog", { name: "Sign in again" }).waitFor();
});

test("a call that needs the password asks for it and then goes through", async (t) => {
  const admin = await openAdmin(t);
  if (!admin) return;
  const { page } = admin;
  // The server only asks ten minutes after a sign-in, so its refusal is played here.
  const error = { code: "forbidden", message: "This needs a password given in the last ten minutes.", confirmPassword: true };
  await page.route("**/tools/user_define_role", (route) => route.fulfill({ status: 403, json: { error } }), { times: 1 });
  await page.goto("/admin/people/roles");
  await button(page, "New role").click();
  await page.getByLabel("Name").fill("writer");
  await page.getByLabel("See entries").check();
  await button(page, "Create role").click();

  await page.getByLabel("Password", { exact: true }).fill("not the password");
  await button(page, "Confirm").click();
  await page.getByRole("alert").waitFor();
  await page.getByLabel("Password", { exact: true }).fill(PASSWORD);
  await button(page, "Confirm").click();
  await row(page, "Writer").getByText("1 capability").waitFor();
});

/** RFC 6238, with an authenticator app's defaults. */
function authenticatorCode(secret: string): string {
  const bits = Array.from(secret, (letter) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(letter).toString(2).padStart(5, "0")).join("");
  const key = Buffer.from((bits.match(/.{8}/g) ?? []).map((byte) => parseInt(byte, 2)));
  const step = Buffer.alloc(8);
  step.writeBigUInt64BE(BigInt(Math.floor(Date.now() / 30_000)));
  const digest = createHmac("sha1", key).update(step).digest();
  return String((digest.readUInt32BE(digest.readUInt8(19) & 15) & 0x7fffffff) % 1e6).padStart(6, "0");
}

test("an owner changes their password, turns on two-step sign-in and gets back in with recovery codes, after a reset too", async (t) => {
  const admin = await openAdmin(t);
  if (!admin) return;
  const { page, daybook } = admin;
  await page.goto("/admin/account");
  await button(page, "Change password").click();
  await page.getByLabel("New password").fill("a longer new password");
  await submit(page, "Change password");
  await button(page, "Turn on").click();
  const secret = await page.getByRole("dialog").locator("pre").innerText();
  await page.getByLabel("Code", { exact: true }).fill(authenticatorCode(secret));
  await submit(page, "Turn on");
  const [recoveryCode = "", nextCode = ""] = (await page.getByRole("dialog").locator("pre").innerText()).split("\n");
  await submit(page, "I have kept them");
  await button(page, "Sign out everywhere").click();
  await button(page, "Sign out").click();

  await page.getByRole("heading", { name: "Sign in to Daybook" }).waitFor();
  await page.getByLabel("Email").fill(EMAIL);
  await page.getByLabel("Password").fill("a longer new password");
  await button(page, "Sign in").click();
  await page.getByLabel("Code").fill(recoveryCode);
  await button(page, "Sign in").click();
  await page.getByText("Recent activity").waitFor();

  await page.goto(/\/admin\S+/.exec(daybook.run("user", "reset", EMAIL))?.[0] ?? assert.fail("The reset has no link."));
  await page.getByLabel("Password", { exact: true }).fill(PASSWORD);
  await button(page, "Continue").click();
  await page.getByLabel("Code").fill(recoveryCode);
  await button(page, "Continue").click();
  await page.getByText("has been used already").waitFor();
  await page.getByLabel("Code").fill(nextCode);
  await button(page, "Continue").click();
  await page.getByText("Recent activity").waitFor();
});

test("the keyboard alone reaches a screen, a row's menu and a dialog, and the focus comes back", async (t) => {
  const admin = await openAdmin(t);
  if (!admin) return;
  const { page, agent } = admin;
  const focused = (selector: string) => page.locator(`${selector}:focus`).waitFor();
  await call(agent, "site_add_page", { title: "Visit" });

  await page.keyboard.press("Control+k");
  await page.keyboard.type("pages");
  await page.getByRole("option", { name: "Pages", selected: true }).waitFor();
  await page.keyboard.press("Enter");
  await tabTo(button(page, "Actions for Visit"));
  await page.keyboard.press("Enter");
  await focused("[role=menuitem]");
  await page.keyboard.press("Enter");
  await focused("[name=title]");
  await page.keyboard.type("Find us");
  await page.keyboard.press("Enter");
  await focused('[aria-label="Actions for Find us"]');
});

test("no screen has a serious accessibility fault, in either theme, or overflows a phone", async (t) => {
  const admin = await openAdmin(t);
  if (!admin) return;
  const { page, agent, daybook } = admin;
  await call(agent, "site_add_page", { title: "A page with a title far too long for any phone to show on one line" });
  await call(agent, "redirect_set", { from: "/old", to: "/new" });
  const [{ id }] = JSON.parse(daybook.run("token", "list", "--json"));

  const screens = ["", "pages", "pages?view=list", "connectors/new", `connectors/${id}`, "people", "people/roles", "account", "settings", "settings/redirects"];
  for (const screen of screens) {
    await page.setViewportSize({ width: 1280, height: 800 });
    await page.goto(`/admin/${screen}`);
    await page.locator("main .card").first().waitFor();
    await page.locator(".skeleton").first().waitFor({ state: "detached" });
    await page.emulateMedia({ colorScheme: "light" });
    await assertAccessible(page);
    await page.setViewportSize({ width: 360, height: 740 });
    await page.emulateMedia({ colorScheme: "dark" });
    await assertAccessible(page);
    assert.ok(await page.locator("main").evaluate((main) => main.scrollWidth <= main.clientWidth), `/admin/${screen} overflows`);
  }
});

test("the first screen loads at most 300 KB of script, and nothing from elsewhere", async (t) => {
  const admin = await openAdmin(t);
  if (!admin) return;
  const { browser, daybook } = admin;
  const page = await newVisitor(t, browser, daybook);
  const [origins, scripts] = [new Set<string>(), new Map<string, Promise<Buffer>>()];
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  page.on("response", (response) => response.url().endsWith(".js") && scripts.set(response.url(), response.body()));
  await signIn(page);
  await page.getByText("Recent activity").waitFor();

  const bytes = (await Promise.all(scripts.values())).reduce((sum, script) => sum + gzipSync(script).length, 0);
  t.diagnostic(`${Math.round(bytes / 1000)} KB of gzipped script`);
  assert.ok(bytes > 0 && bytes <= 300_000);
  assert.deepEqual([...origins], [daybook.url]);
});
