// Real sites come in and look as they did, and a person imports one in the admin.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { assertAccessible, openAdmin } from "./harness/admin.ts";
import { launchBrowser } from "./harness/browser.ts";
import { startDaybook } from "./harness/daybook.ts";
import { compare, lookAt, offlineTab, serveFolder } from "./harness/looks.ts";

const THEMES = { "startbootstrap-agency": 1, "startbootstrap-modern-business": 9 };
/** Of 255. A photo at WebP's usual quality is off by about 2. */
const PICTURE_ERROR = 5;

test("every page of an imported theme matches its original, pixel for pixel", { timeout: 600_000 }, async (t) => {
  const browser = await launchBrowser(t);
  if (!browser) return;
  const [before, after, blank] = [await offlineTab(browser), await offlineTab(browser), await offlineTab(browser)];
  for (const [theme, pageCount] of Object.entries(THEMES)) {
    const folder = dirname(fileURLToPath(import.meta.resolve(`${theme}/dist/index.html`)));
    const [daybook, host] = [await startDaybook(t), await serveFolder(t, folder)];
    await daybook.runAside("import", folder, "--publish");
    const pages = readdirSync(folder).filter((name) => name.endsWith(".html"));
    assert.equal(pages.length, pageCount);
    for (const page of pages) {
      // The old address, which now redirects.
      const [, response] = await Promise.all([before.goto(`${host}/${page}`), after.goto(`${daybook.url}/${page}`)]);
      assert.equal(response?.status(), 200);
      for (const width of [1440, 375]) {
        const [original, copy] = await Promise.all([lookAt(before, width), lookAt(after, width)]);
        const { differing, pictureError } = await compare(blank, original, copy);
        assert.deepEqual(copy.pictures, original.pictures, join(theme, page));
        assert.ok(differing === 0 && pictureError < PICTURE_ERROR, `${theme}/${page} at ${width} px: ${differing} pixels differ, pictures by ${pictureError}`);
      }
    }
    assert.match(await after.evaluate(() => getComputedStyle(document.documentElement).getPropertyValue("--bs-primary")), /#/);
  }
});

test("a person drops a file, reads the report, confirms, and reverts", async (t) => {
  const admin = await openAdmin(t);
  if (!admin) return;
  const { page, daybook } = admin;
  const pages = () => daybook.run("call", "site_list_documents");
  const drop = (name: string, text: string) => page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  await page.getByRole("link", { name: "Import" }).click();
  await drop("notes.bin", "?");
  await page.getByRole("alert").filter({ hasText: "no format that Daybook imports" }).waitFor();
  await page.getByRole("button", { name: "Cancel" }).click();

  await drop("menu.html", `<!doctype html><title>Our menu</title><h1 onclick="go()">Tea</h1>`);
  await page.getByText("Removed “onclick” from <h1>").waitFor();
  assert.doesNotMatch(pages(), /Our menu/);
  await assertAccessible(page);

  await page.getByRole("button", { name: "Import as drafts" }).click();
  await page.getByText("Imported menu.html").waitFor();
  assert.match(pages(), /Our menu/);

  await page.getByRole("button", { name: "Revert this import" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Revert 1 change" }).click();
  await page.getByText("Reverted 1 change").waitFor();
  assert.doesNotMatch(pages(), /Our menu/);
});

test("a person says how a table's dates are written, imports it, and exports the list", async (t) => {
  const admin = await openAdmin(t);
  if (!admin) return;
  const { page } = admin;
  await page.getByRole("link", { name: "Import" }).click();
  await page.locator("input[type=file]").setInputFiles({ name: "teas.csv", mimeType: "text/csv", buffer: Buffer.from("Title;Picked\n=Sencha;01/02/2024\n") });
  await page.getByRole("alert").filter({ hasText: "Row 2" }).waitFor();
  await page.getByLabel("01/02/2024 is").selectOption("dmy");
  await page.getByRole("button", { name: "Import as drafts" }).click();
  await page.getByText("Imported teas.csv").waitFor();

  await page.goto(new URL("/admin/content/teas", page.url()).href);
  await page.getByRole("button", { name: "Export" }).click();
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("menuitem", { name: "CSV" }).click()]);
  assert.equal(download.suggestedFilename(), "teas.csv");
  assert.match(readFileSync(await download.path(), "utf8"), /"'=Sencha","2024-02-01"/);
});

test("a page without a doctype is edited under the layout rules that visitors get", async (t) => {
  const admin = await openAdmin(t);
  if (!admin) return;
  const { page, daybook } = admin;
  const call = (tool: string, input: object) => daybook.run("call", tool, JSON.stringify(input));
  const showsIn = (mode: string) => page.waitForFunction((mode) => {
    const canvas = document.querySelector("iframe")?.contentDocument;
    return canvas?.compatMode === mode && canvas.querySelector("p")?.textContent === "Tea";
  }, mode);
  call("site_import", { filename: "old.html", text: "<p>Tea" });
  const { documents } = JSON.parse(call("site_list_documents", {})) as { documents: { id: string; slug: string }[] };
  await page.goto(`/admin/pages/${documents.find(({ slug }) => slug === "old")?.id}`);
  await showsIn("BackCompat");
  call("site_update_page", { pageId: "old", unset: ["doctype"] });
  await showsIn("CSS1Compat");
});
