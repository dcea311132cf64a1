// How long the admin's screens take to show their content, on a site that is already running.
//
//     echo /admin/pages | DAYBOOK_PASSWORD=… tests/e2e/node_modules/.bin/tsx benches/canvas/screens.ts URL EMAIL
//
// For each address on its input it prints the address and the seconds, from the start of a full page load to the last
// frame that waited for something: a call under way, or a placeholder on the screen. With `stays` after its address, a screen stays open until the next.

import { createInterface } from "node:readline";

import { signIn } from "../../tests/e2e/harness/admin.ts";
import { startChromium } from "../../tests/e2e/harness/browser.ts";

/** Runs in the admin's window, as text so that no compiler adds to it. */
const PROBE = `if (window === top) window.shown = new Promise((resolve, reject) => {
  const plainFetch = fetch;
  let [calls, calmFrames, shownAt] = [0, 0, 0];
  window.fetch = (...request) => (calls++, plainFetch(...request).finally(() => calls--));
  const look = () => {
    const failure = document.querySelector("[role=alert]:has(.state)");
    if (failure) return reject(new Error(failure.textContent));
    const isWaiting = calls > 0 || !document.querySelector("main") || document.querySelector(".skeleton, .row-skeleton, .spinner");
    calmFrames = isWaiting ? 0 : calmFrames + 1;
    // The frame after the first calm one starts when that one has been drawn.
    if (calmFrames === 2) shownAt = performance.now();
    if (calmFrames === 4) resolve(shownAt / 1000);
    else requestAnimationFrame(look);
  };
  requestAnimationFrame(look);
})`;

const [baseURL, email] = process.argv.slice(2);
const browser = await startChromium();
const page = await browser.newPage({ baseURL, reducedMotion: "reduce", viewport: { width: 1440, height: 900 } });
await signIn(page, email, process.env.DAYBOOK_PASSWORD);
await page.addInitScript(PROBE);
// An open screen would go on following the site, and slow whatever is measured next.
await page.goto("about:blank");

for await (const line of createInterface({ input: process.stdin })) {
  const [path = "", afterwards] = line.split(" ");
  await page.goto(path, { waitUntil: "commit" });
  const limit = `Promise.race([shown, new Promise((resolve) => setTimeout(resolve, 60000, "did not show in a minute"))])`;
  const outcome = await page.evaluate<number | string>(limit).catch((error: unknown) => String(error).replaceAll("\n", " "));
  if (afterwards !== "stays") await page.goto("about:blank");
  console.log(path, outcome);
}
await browser.close();
