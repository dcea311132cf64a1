// An agent looks at its work: through the server's Chromium, or else through its user's open admin.

import assert from "node:assert/strict";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import type { Page } from "playwright-core";

import { signIn } from "./harness/admin.ts";
import { findChromium, launchBrowser } from "./harness/browser.ts";
import { startDaybook } from "./harness/daybook.ts";
import { call, connectAgent, type McpClient } from "./harness/mcp.ts";
import { listen } from "./harness/mock.ts";

interface Snapshot {
  width: number;
  area: number[];
  nodes: { uid: string; tag: string; box: number[] }[];
  warnings: string[];
  nodesLeftOut?: number;
  next?: string;
}

const [RED, BLUE, GREEN] = ["255,0,0", "0,0,255", "0,128,0"];

async function look(agent: McpClient, input: Record<string, unknown>) {
  const result = await agent.callTool({ name: "site_render_snapshot", arguments: { documentId: "menu", ...input } });
  const [{ text }, image] = result.content as [{ text: string }, { mimeType: string; data: string }?];
  assert.equal(image?.mimeType, "image/png", text);
  assert.equal(result.structuredContent, undefined);
  return { ...(JSON.parse(text) as Snapshot), png: image.data, bytes: text.length };
}

function colourAt(page: Page, png: string, x: number, y: number) {
  return page.evaluate(async ({ png, x, y }) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))]));
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context?.drawImage(image, -x, -y);
    return context?.getImageData(0, 0, 1, 1).data.slice(0, 3).join();
  }, { png, x, y });
}

async function buildMenu(agent: McpClient, elsewhere: string) {
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="50" height="50"><rect width="50" height="50" fill="green"/></svg>';
  const { url } = await call<{ url: string }>(agent, "media_upload", { filename: "leaf.svg", data: btoa(svg) });
  const css = "body,p{margin:0} h1{margin:0;height:100px;background:red} @media(max-width:600px){h1{background:blue}} img{display:block}";
  const html = `<link rel="preconnect" href="${elsewhere}"><link rel="stylesheet" href="${elsewhere}/a.css"><style>${css}</style>
    <h1></h1><img src="${url}" alt=""><div style="width:500px;height:10px"></div>
    <img src="/missing.png" alt=""><img src="${elsewhere}/b.png" alt=""><iframe src="${elsewhere}/c"></iframe>${"<p>Tea</p>".repeat(120)}`;
  await call(agent, "site_add_page", { title: "Layout", kind: "template", target: "everywhere", html: "<main><template outlet></template></main>" });
  await call(agent, "site_add_page", { title: "Menu", html: `<!doctype html>${html}` });
}

async function assertSeesTheDraft(agent: McpClient, page: Page) {
  const desktop = await look(agent, {});
  assert.deepEqual(desktop.nodes.find(({ tag }) => tag === "h1")?.box, [0, 0, 1440, 100]);
  assert.equal(await colourAt(page, desktop.png, 10, 10), RED);
  assert.doesNotMatch(desktop.warnings.join("\n"), /overflows/);

  const mobile = await look(agent, { breakpointId: "mobile", maxBytes: 3_000 });
  assert.equal(await colourAt(page, mobile.png, 10, 10), BLUE);
  assert.match(mobile.warnings.join("\n"), /<div> \w+ overflows the viewport by 125px[^]*broken image: \/missing.png[^]*other hosts/);
  assert.ok(mobile.bytes <= 3_000 && mobile.nodesLeftOut);
  assert.equal((await look(agent, { breakpointId: "mobile", cursor: mobile.next })).area[1], mobile.area[3]);

  const leaf = await look(agent, { nodeId: desktop.nodes.find(({ tag }) => tag === "img")?.uid });
  assert.deepEqual([leaf.area, await colourAt(page, leaf.png, 25, 25)], [[0, 100, 50, 50], GREEN]);
}

test("the server's Chromium draws a draft, starts once, and reaches nothing else", async (test) => {
  const browser = await launchBrowser(test);
  if (!browser) return;
  let connections = 0;
  const elsewhere = await listen(test, (_, response) => response.end(), () => connections++);
  const daybook = await startDaybook(test, "--chromium", "./browser");
  const launcher = join(daybook.folder, "browser");
  writeFileSync(launcher, `#!/bin/sh\necho started >> starts\nexec "${findChromium()}" "$@"\n`);
  chmodSync(launcher, 0o755);
  const agent = await connectAgent(test, daybook);
  await buildMenu(agent, elsewhere);

  await assertSeesTheDraft(agent, await browser.newPage());
  await Promise.all([look(agent, {}), look(agent, {}), look(agent, { breakpointId: "tablet" })]);
  assert.equal(readFileSync(join(daybook.folder, "starts"), "utf8"), "started\n");
  assert.equal(connections, 0);

  const token = daybook.run("token", "create", "--label", "No entries", "--capabilities", "site.read");
  await assert.rejects(look(await connectAgent(test, { ...daybook, token }), {}), /forbidden.*content\.read/);
  await daybook.stop("SIGTERM");
});

test("without Chromium the tool says what to install, or uses the owner's open admin", async (test) => {
  const browser = await launchBrowser(test);
  if (!browser) return;
  const daybook = await startDaybook(test, "--chromium", "off");
  const admin = daybook.url.replace("127.0.0.1", "localhost");
  await daybook.stop();
  await daybook.start("--admin-url", admin);
  const agent = await connectAgent(test, daybook);
  await buildMenu(agent, await listen(test, (_, response) => response.end()));
  await assert.rejects(look(agent, {}), /unavailable.*install Chromium/);

  // The admin's policy rightly blocks the page's files on other hosts, which `newVisitor` would count as faults.
  const page = await browser.newPage({ baseURL: admin });
  const announced = page.waitForResponse(/editor_announce/);
  await signIn(page);
  await announced;
  await assertSeesTheDraft(agent, page);
});
