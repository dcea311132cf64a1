// An agent builds and publishes a real page over MCP, with no editor open.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import type { Browser } from "playwright-core";

import { launchBrowser } from "./harness/browser.ts";
import { startDaybook, subscribe } from "./harness/daybook.ts";
import { CLIENTS, call } from "./harness/mcp.ts";

const theme = (file: string) => readFileSync(new URL(import.meta.resolve(`startbootstrap-agency/dist/${file}`)), "utf8");
const [HTML, CSS] = [theme("index.html"), theme("css/styles.css")];
const BODY = HTML.slice(HTML.indexOf(">", HTML.indexOf("<body")) + 1, HTML.indexOf("</body>"));
/** The original is loaded from the site's own origin, so that relative URLs resolve alike. */
const ORIGINAL: Record<string, { contentType: string; body: string }> = {
  "/original": { contentType: "text/html", body: HTML },
  "/css/styles.css": { contentType: "text/css", body: CSS },
};

for (const [name, connect] of Object.entries(CLIENTS)) {
  test(`${name} rebuilds Start Bootstrap's Agency`, { timeout: 300_000 }, async (t) => {
    const daybook = await startDaybook(t);
    const [client, nextFrame] = [await connect(daybook), await subscribe(daybook)];
    t.after(() => client.close());
    const write = async <Result>(tool: string, args: Record<string, unknown>) => {
      const result = await call<Result>(client, tool, args);
      assert.equal((await nextFrame()).seq, result.seq, `the subscriber sees ${tool} before the next edit`);
      return result;
    };
    assert.match(client.getInstructions() ?? "", /get_context/);
    assert.ok((await client.listTools()).tools.some((tool) => tool.name === "site_publish"));

    const { rootNodeId } = await write<{ rootNodeId: string }>("site_add_page", { title: "Agency", slug: "index" });
    await write("site_update_page", { pageId: "index", lang: "en" });
    await write("site_update_node_props", { nodeId: rootNodeId, patch: { id: "page-top" } });
    const { warnings } = await write<{ warnings: unknown[] }>("site_insert_html", { parentId: rootNodeId, html: BODY });
    assert.match(JSON.stringify(warnings), /script/);
    await write("site_apply_css", { css: CSS });
    assert.equal((await fetch(daybook.url)).status, 404);
    await write("site_publish", {});
    assert.equal((await fetch(daybook.url)).status, 200);
    assert.match(daybook.run("verify"), /^\d+:[0-9a-f]{64}$/);

    await t.test("the page has the original's DOM and computed styles", async (comparison) => {
      const browser = await launchBrowser(comparison);
      if (!browser) return;
      for (const width of [375, 1440]) {
        const original = await look(browser, `${daybook.url}/original`, width);
        const served = await look(browser, `${daybook.url}/`, width);
        assert.ok(original.styles.length > 1000 && original.styles[0]?.includes("Roboto Slab"), "the theme is styled");
        assert.equal(served.dom, original.dom);
        original.styles.forEach((style, index) => assert.deepEqual(served.styles[index]?.split("\n"), style.split("\n")));
      }
    });
  });
}

/** The body's markup, and the computed style of each element and its two pseudo-elements. */
async function look(browser: Browser, url: string, width: number) {
  const page = await browser.newPage({ viewport: { width, height: 900 } });
  await page.route("**/*", (route) => {
    const { origin, pathname } = new URL(route.request().url());
    if (origin !== new URL(url).origin || !["document", "stylesheet"].includes(route.request().resourceType())) {
      return route.abort();
    }
    return ORIGINAL[pathname] ? route.fulfill(ORIGINAL[pathname]) : route.continue();
  });
  await page.goto(url);
  const seen = await page.evaluate(() => {
    for (const script of document.querySelectorAll("script")) script.remove();
    // After a partial layout, as when an image fails late, Chromium reports `auto` margins as 0. So lay out afresh.
    for (const display of ["none", ""]) {
      document.documentElement.style.display = display;
      document.documentElement.getBoundingClientRect();
    }
    const styles = [document.body, ...document.body.querySelectorAll("*")].flatMap((element) =>
      ["", "::before", "::after"].map((pseudo) => {
        const style = getComputedStyle(element, pseudo);
        // Reading hundreds of properties of pseudo-elements that do not exist would only be slow.
        const names = pseudo && style.content === "none" ? [] : [...style].sort();
        return [element.tagName + pseudo, ...names.map((name) => `${name}: ${style.getPropertyValue(name)}`)].join("\n");
      }),
    );
    // A parser moves the white space after `</body>` into the body.
    return { dom: document.body.outerHTML.replace(/\s*<\/body>$/, ""), styles };
  });
  await page.close();
  return seen;
}
