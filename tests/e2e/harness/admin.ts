// The admin app in a browser.

import assert from "node:assert/strict";
import { join } from "node:path";
import type { TestContext } from "node:test";

import { AxeBuilder } from "@axe-core/playwright";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";

import { launchBrowser } from "./browser.ts";
import { type Daybook, EMAIL, PASSWORD, startDaybook } from "./daybook.ts";
import { connectAgent } from "./mcp.ts";

/** A folder from `npm run build`, to test in place of the app that the binary holds. */
const DIST = process.env.DAYBOOK_ADMIN_DIST;

const expectedFaults = new WeakMap<TestContext, RegExp>();

/** For a test that gives the app something which its CSP is right to block. */
export const expectFault = (test: TestContext, pattern: RegExp) => expectedFaults.set(test, pattern);

/** A page in a profile of its own. An uncaught error or a breach of the CSP, in any of its tabs, fails the test. */
export async function newVisitor(test: TestContext, browser: Browser, { url }: { url: string }, options?: BrowserContextOptions) {
  const context = await browser.newContext({ baseURL: url, reducedMotion: "reduce", ...options });
  context.setDefaultTimeout(20_000);
  const faults: string[] = [];
  context.on("weberror", (error) => faults.push(String(error.error().stack)));
  context.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  test.after(() => assert.deepEqual(faults.filter((fault) => !expectedFaults.get(test)?.test(fault)), []));
  if (DIST) {
    await context.route(/^http:\/\/[^/]+\/admin/, (route) => {
      const asset = /\/admin\/(assets\/.*)/.exec(route.request().url())?.[1];
      return route.fulfill({ path: join(DIST, asset ?? "index.html") });
    });
  }
  return context.newPage();
}

export async function signIn(page: Page, email = EMAIL, password = PASSWORD) {
  await page.goto("/admin/");
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByRole("main").getByRole("heading", { level: 1 }).filter({ hasNotText: "Sign in" }).waitFor();
}

/** An empty site, its owner signed in, and an agent on MCP. It is `undefined` when the test is skipped. */
export async function openAdmin(test: TestContext, options?: BrowserContextOptions) {
  const browser = await launchBrowser(test);
  if (!browser) return undefined;
  const daybook = await startDaybook(test);
  const page = await newVisitor(test, browser, daybook, options);
  await signIn(page);
  return { browser, daybook, page, agent: await connectAgent(test, daybook) };
}

export const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });

/** Invites someone with this role, and signs them in on the page. */
export async function joinAs(role: string, page: Page, daybook: Daybook, name = role) {
  const link = /http\S+/.exec(daybook.run("user", "invite", `${name.split(" ")[0]}@example.test`, "--role", role, "--full-name", name))?.[0];
  const { pathname, hash } = new URL(link ?? assert.fail("The invitation has no link."));
  await page.goto(daybook.url + pathname + hash);
  await page.getByLabel("Password", { exact: true }).fill(PASSWORD);
  await button(page, "Continue").click();
  await page.locator(".frame").waitFor();
}

export async function tabTo(control: Locator, key: "Tab" | "Shift+Tab" = "Tab") {
  await control.waitFor();
  for (let presses = 0; !(await control.evaluate((element) => element.matches(":focus"))); presses++) {
    assert.ok(presses < 80, `${key} never reached ${String(control)}.`);
    await control.page().keyboard.press(key);
  }
}

/** Fails on any serious or critical finding. Frames hold the user's own markup, so they are left out. */
export async function assertAccessible(page: Page) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().options({ iframes: false }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  const findings = serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`));
  assert.deepEqual(findings, [], `${page.url()} has accessibility faults:\n${findings.join("\n")}`);
}
