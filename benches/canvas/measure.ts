// How long the visual editor takes to show things, on a page of 5,000 nodes with Bootstrap loaded.
//
//     cargo build --release && DAYBOOK_BIN=$PWD/target/release/daybook npm run bench --prefix tests/e2e
//
// Each time runs from the input, or from the agent's call, to the end of the frame that shows its effect. That includes
// the wait for the frame, half of 16.7 ms on average. "CPU" is the mean time for which the browser's main thread
// worked on each, whatever followed the frame included; a busy machine stretches that far less.

import { readFileSync } from "node:fs";
import { availableParallelism, loadavg } from "node:os";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { click, onCanvas, openEditor, openPage, pointAt, pressAt, typeIn, uidOf } from "../../tests/e2e/harness/canvas.ts";
import { call } from "../../tests/e2e/harness/mcp.ts";

const BOOTSTRAP = new URL("../../tests/e2e/node_modules/bootstrap/dist/css/bootstrap.css", import.meta.url);
const SECTIONS = 148;
const SAMPLES = 40;
const FRAME_MS = 1_000 / 60;

const card = (index: number) =>
  `<div class="col-md-4"><div class="card"><div class="card-body"><h3 class="card-title">Card ${index}</h3><p class="card-text">Some words that fill a card and run on to a second line of it.</p><a class="btn btn-primary" href="/">More</a></div></div></div>`;
const section = (index: number) => `<section class="container py-3"><h2>Section ${index}</h2><div class="row">${[0, 1, 2].map(card).join("\n")}</div></section>`;

interface Probe {
  /** When the next frame after an event of this type, or after a change to the page, was done. */
  next: (type: string) => Promise<{ from: number; painted: number }>;
}

/** Runs in the editor's window, as text so that no compiler adds to it. */
const PROBE = `window.probe = { next: (type) => new Promise((resolve) => {
  const canvas = document.querySelector("iframe").contentWindow;
  const afterFrame = (from) => requestAnimationFrame(() => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve({ from, painted: performance.timeOrigin + performance.now() });
    port2.postMessage(0);
  });
  if (type === "scrub") return addEventListener("pointermove", (event) => afterFrame(performance.timeOrigin + event.timeStamp), { once: true, capture: true });
  if (type !== "change") return canvas.addEventListener(type, (event) => afterFrame(canvas.performance.timeOrigin + event.timeStamp), { once: true, capture: true });
  const changes = new MutationObserver(() => (changes.disconnect(), afterFrame(0)));
  changes.observe(canvas.document, { subtree: true, childList: true, characterData: true, attributes: true });
}) }`;

test("the canvas on a large page", async (t) => {
  const editor = await openEditor(t, Array.from({ length: SECTIONS }, (_, index) => section(index)).join("\n"));
  if (!editor) return;
  const { page, agent, pageId, rootNodeId } = editor;
  await call(agent, "site_apply_css", { css: readFileSync(BOOTSTRAP, "utf8"), stylesheet: "bootstrap" });
  await call(agent, "site_apply_css", { css: "h2 { color: teal }" });
  await call(agent, "site_update_page", { pageId, stylesheets: ["bootstrap", "site"] });
  await openPage(page, pageId);
  await click(page, "h2");
  await sleep(2_000);
  // With DAYBOOK_ADMIN_DIST, every request would otherwise pass through this process.
  await page.context().unrouteAll();
  await page.evaluate(PROBE);
  const nodes = await onCanvas(page, "body", (body) => body.ownerDocument.evaluate("count(.//node()[not(self::comment())])", body, null, XPathResult.NUMBER_TYPE).numberValue);
  const [heading, rows] = [await uidOf(page, "h2"), [] as object[]];

  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const work = async () => new Map((await devtools.send("Performance.getMetrics")).metrics.map(({ name, value }) => [name, value]));

  async function measure(what: string, type: string, act: (sample: number) => Promise<unknown>) {
    const [times, before] = [[] as number[], await work()];
    for (let sample = 0; sample < SAMPLES; sample++) {
      // Out of step with the frames, so that the wait for one averages out.
      await sleep(120 + ((sample * 7) % 17));
      const waiting = await page.evaluateHandle((type) => [(window as unknown as { probe: Probe }).probe.next(type)], type);
      const called = performance.timeOrigin + performance.now();
      await act(sample);
      const seen = await waiting.evaluate(([next]) => next);
      times.push((seen?.painted ?? NaN) - (seen?.from || called));
    }
    const after = await work();
    const spent = (name: string) => Math.round((((after.get(name) ?? NaN) - (before.get(name) ?? NaN)) * 1_000) / SAMPLES);
    const cpu = { "CPU ms": spent("TaskDuration"), script: spent("ScriptDuration"), style: spent("RecalcStyleDuration"), layout: spent("LayoutDuration") };
    times.sort((a, b) => a - b);
    const [median = NaN, p90 = NaN] = [times[SAMPLES / 2], times[SAMPLES * 0.9]];
    rows.push({ what, "median ms": Math.round(median), frames: (median / FRAME_MS).toFixed(1), "p90 ms": Math.round(p90), ...cpu, load: loadavg()[0]?.toFixed(1) });
  }

  const targets = await Promise.all([1, 2, 3].map((nth) => pointAt(page, `section:nth-of-type(${nth}) h3`)));
  const target = (sample: number) => targets[sample % targets.length] ?? [0, 0];
  await measure("Select", "pointerdown", (sample) => page.mouse.click(...target(sample)));
  await typeIn(page, "p");
  await measure("Type a letter", "keydown", (sample) => page.keyboard.press(sample % 6 === 0 ? "Space" : "a"));
  await page.keyboard.press("Escape");
  await click(page, "h2");
  const mouse = await pressAt(page, await pointAt(page, "h2"));
  await measure("Drag", "pointermove", (sample) => mouse.moveTo(target(sample)));
  await page.keyboard.press("Escape");
  await mouse.release();

  for (const [what, selector, nth] of [["Drag a heading's padding", "h2", 0], ["Drag the padding of 444 cards", ".card-body", 1]] as const) {
    await page.mouse.click(...(await pointAt(page, selector, 0.99, 0.5 + nth * 0.4)));
    await page.locator(`.inspector[data-node="${await uidOf(page, selector)}"]`).waitFor();
    const { x = 0, y = 0 } = (await page.getByLabel("Padding top", { exact: true }).boundingBox()) ?? {};
    const handle = await pressAt(page, [x - 6, y + 6]);
    await measure(what, "scrub", (sample) => handle.moveTo([x - 6, y - sample]));
    await page.keyboard.press("Escape");
    await handle.release();
  }

  await measure("An agent sets a text", "change", (sample) => call(agent, "site_update_node_props", { nodeId: heading, patch: { text: `Heading ${sample}` } }));
  await measure("An agent inserts a section", "change", (sample) => call(agent, "site_insert_html", { parentId: rootNodeId, index: 1, html: section(sample) }));
  await measure("An agent changes a rule", "change", (sample) => call(agent, "site_apply_css", { css: `h2 { color: rgb(${sample} 0 0) }` }));

  const rules = await onCanvas(page, "style[data-document]", (style) => (style as HTMLStyleElement).sheet?.cssRules.length);
  console.log(`${nodes} nodes, ${rules} rules of Bootstrap, ${availableParallelism()} cores`);
  console.table(rows);
});
