// Themes, hotspots and the analytics screen, in a browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import { assertAccessible, button, newVisitor, openAdmin, tabTo } from "./harness/admin.ts";
import { onCanvas, openEditor, WINDOW } from "./harness/canvas.ts";
import { cssOf, enter } from "./harness/inspector.ts";
import { call } from "./harness/mcp.ts";
import { eventually } from "./harness/waiting.ts";

const FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";

test("an owner previews and undoes a theme, and reads the site's views", async (t) => {
  const admin = await openAdmin(t, WINDOW);
  if (!admin) return;
  const { page, agent, daybook } = admin;
  await call(agent, "apply_theme", { theme: "daybreak" });
  // A preview must not fade over from the site's own colours.
  await call(agent, "site_add_page", { title: "Home", slug: "index", html: "<style>body { background: var(--background); transition: background 600s }</style><h1>Tea</h1>" });
  await call(agent, "site_publish", { all: true });
  const before = await cssOf(agent);

  await page.getByRole("link", { name: "Themes" }).click();
  const studio = page.getByRole("listitem", { name: "Studio" });
  const paper = () => studio.locator("iframe").evaluate(({ contentDocument }: HTMLIFrameElement) => contentDocument?.body && getComputedStyle(contentDocument.body).backgroundColor);
  await eventually(async () => assert.equal(await paper(), "rgb(255, 255, 255)"));
  await page.getByText("Dark", { exact: true }).click();
  await eventually(async () => assert.equal(await paper(), "rgb(11, 11, 12)"));
  await assertAccessible(page);
  await button(page, "Apply Studio").click();
  await studio.getByText("In use").waitFor();
  await button(page, "Undo").click();
  await page.getByRole("listitem", { name: "Daybreak" }).getByText("In use").waitFor();
  assert.equal(await cssOf(agent), before);

  for (const referer of ["", "https://zine.example/issue/4"]) await (await fetch(daybook.url, { headers: { "user-agent": FIREFOX, referer } })).text();
  await page.getByRole("link", { name: "Analytics" }).click();
  await page.getByRole("heading", { name: "2 views" }).waitFor();
  await page.getByRole("button", { name: /1 direct or within the site, 1 from other sites$/ }).click();
  await button(page, "Show the whole period").waitFor();
  await page.getByRole("list", { name: "Top referrers" }).getByText("zine.example").waitFor();
  await assertAccessible(page);
});

test("hotspots are placed by pointer and keys, and open on a phone without script", async (t) => {
  const editor = await openEditor(t, "<h1>Our kitchen</h1>");
  if (!editor) return;
  const { page, browser, daybook, stored } = editor;
  const holds = (pattern: RegExp) => eventually(async () => assert.match(await stored(), pattern));
  await button(page, "Insert").click();
  await button(page, "Hotspots").first().click();
  const picture = page.locator(".hotspot-board img");
  await button(page, "Hotspot 1").hover();
  await page.mouse.down();
  await page.mouse.move(0, 0, { steps: 3 });
  await page.mouse.up();
  await holds(/style="--x: 0; --y: 0"/);
  await button(page, "Hotspot 2").click();
  for (const key of ["Shift+ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "ArrowDown"]) await page.keyboard.press(key);
  await holds(/style="--x: 99; --y: 61"/);
  await picture.click();
  await holds(/style="--x: (49|50)[.\d]*; --y: (49|50)[.\d]*"/);
  await page.getByRole("button", { name: "Hotspot 3", pressed: true }).waitFor();
  await enter(page, "Name", "The oven");
  await holds(/aria-label="The oven"/);
  assert.ok(await onCanvas(page, "details:last-child p", (words) => words.checkVisibility()));
  await assertAccessible(page);
  daybook.run("call", "site_publish", '{"all": true}');

  const phone = await newVisitor(t, browser, daybook, { viewport: { width: 320, height: 640 } });
  await phone.goto("/");
  for (const name of ["Point 1", "Point 2", "The oven"]) {
    await tabTo(phone.getByLabel(name));
    await phone.keyboard.press("Enter");
    const [card, image] = [await phone.locator("details[open] > div").boundingBox(), await phone.locator("img").boundingBox()];
    assert.ok(card && image && card.x >= image.x && card.x + card.width <= image.x + image.width, `${name}'s card leaves the image`);
  }
});
