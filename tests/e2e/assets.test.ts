// Scripts, images and upload links in a real browser.

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";

import type { Page } from "playwright-core";

import { launchBrowser } from "./harness/browser.ts";
import { startDaybook } from "./harness/daybook.ts";

async function open(t: TestContext, ...flags: string[]) {
  const browser = await launchBrowser(t);
  if (!browser) return undefined;
  const { url, run } = await startDaybook(t, ...flags);
  const tool = (name: string, args: object) => JSON.parse(run("call", name, JSON.stringify(args))) as Record<string, string>;
  return { url, tool, page: await (await browser.newContext({ viewport: { width: 600, height: 800 } })).newPage() };
}

const PROBE = `
  const attempt = async (act) => { try { await act(); return true; } catch { return false; } };
  document.querySelector("output").textContent = JSON.stringify({
    cookies: await attempt(() => document.cookie),
    storage: await attempt(() => localStorage.length),
    origin: await attempt(() => fetch("/healthz", { credentials: "include" })),
  });`;

for (const [flags, hasOrigin] of [[[], false], [["--admin-url", "http://admin.localhost"], true]] as const) {
  test(`a page's script runs, ${hasOrigin ? "on the origin with --admin-url" : "but not on the origin"}`, async (t) => {
    const site = await open(t, ...flags);
    if (!site) return;
    site.tool("site_add_page", { title: "Home", slug: "index", html: "<output></output>" });
    site.tool("site_write_code_asset", { name: "probe.js", code: PROBE, module: true });
    site.tool("site_publish", {});
    await site.page.goto(site.url);
    const found: unknown = JSON.parse(await site.page.locator("output:not(:empty)").innerText());
    assert.deepEqual(found, { cookies: hasOrigin, storage: hasOrigin, origin: hasOrigin });
  });
}

const STYLES = [
  "img { color: red }",
  "img { max-width: 100% }",
  "img { width: 50% }",
  "img { height: 40px }",
  "img { max-height: 40px }",
  "img { max-width: 100px; max-height: 100px }",
  "img { width: 80px; height: 80px; object-fit: cover }",
  "img { width: 90px; aspect-ratio: 1 }",
  "@layer site { img { height: 30px } }",
  "div { display: flex; align-items: center } img { height: 32px }",
  "div { display: flex; flex-direction: column; align-items: start } img { max-width: 100% }",
  "div { display: grid; grid-template-columns: 1fr 1fr } img { max-width: 100% }",
];

const boxes = (page: Page) =>
  page.$$eval("img", (images) => images.map((image) => `${image.offsetWidth} × ${image.offsetHeight}`));

test("a photo sent from the upload page is laid out as a plain image would be", async (t) => {
  const site = await open(t);
  if (!site) return;
  const { page, tool } = site;
  const { url, uploadUrl = "" } = tool("media_upload", { filename: "photo.png" });
  await page.goto(uploadUrl);
  const buffer = await page.screenshot({ clip: { x: 0, y: 0, width: 480, height: 240 } });
  await page.setInputFiles("input", { name: "photo.png", mimeType: "image/png", buffer });
  await page.getByText("has been uploaded").waitFor();

  // An author's own srcset keeps Daybook's attributes off the second image.
  const html = `<div><img src="${url}"></div><div><img src="${url}" srcset="${url}"></div>`;
  tool("site_add_page", { title: "Home", slug: "index", html });
  tool("site_publish", {});
  await page.goto(site.url);
  assert.match(await page.locator("img").first().evaluate((image: HTMLImageElement) => image.currentSrc), /-480\.webp$/);
  for (const content of STYLES) {
    const style = await page.addStyleTag({ content });
    const [responsive, plain] = await boxes(page);
    assert.equal(responsive, plain, content);
    await style.evaluate((element: Element) => element.remove());
  }
});
