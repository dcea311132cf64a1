// The visual editor in a browser. No script runs in its frame, so the frame is read from outside and used by the mouse.

import assert from "node:assert/strict";
import type { TestContext } from "node:test";

import type { Browser, Page } from "playwright-core";

import { joinAs, newVisitor, openAdmin } from "./admin.ts";
import type { Daybook } from "./daybook.ts";
import { call } from "./mcp.ts";
import { eventually } from "./waiting.ts";

export const WINDOW = { viewport: { width: 1440, height: 900 } };

export async function openPage(page: Page, pageId: string) {
  await page.goto(`/admin/pages/${pageId}`);
  await painted(page);
}

export async function painted(page: Page) {
  await page.locator(".overlay").first().waitFor({ state: "attached" });
}

/** A site with one page, open in its owner's editor. It is `undefined` when the test is skipped. */
export async function openEditor(test: TestContext, html: string) {
  const admin = await openAdmin(test, WINDOW);
  if (!admin) return undefined;
  const { agent, page } = admin;
  const { pageId, rootNodeId } = await call<{ pageId: string; rootNodeId: string }>(agent, "site_add_page", { title: "Home", slug: "index", html });
  await openPage(page, pageId);
  /** The stored page, without uids. */
  const stored = async () => (await call<{ html: string }>(agent, "site_read_document", { documentId: pageId, maxBytes: 40_000 })).html.replaceAll(/ uid="\w+"/g, "");
  const becomes = (expected: string) => eventually(async () => assert.equal(await stored(), expected));
  return { ...admin, pageId, rootNodeId, stored, becomes };
}

/** Another person, in a browser profile of their own, with the page open. */
export async function colleague(test: TestContext, { browser, daybook, pageId }: { browser: Browser; daybook: Daybook; pageId: string }, name: string, role: string) {
  const page = await newVisitor(test, browser, daybook, WINDOW);
  await joinAs(role, page, daybook, name);
  await openPage(page, pageId);
  return page;
}

/** Runs a function on the first element of the canvas that matches. It can use nothing from around it. */
export async function onCanvas<Result>(page: Page, selector: string, read: (element: HTMLElement) => Result): Promise<Result> {
  const element = await page.waitForFunction((selector) => document.querySelector("iframe")?.contentDocument?.querySelector<HTMLElement>(selector), selector);
  return element.evaluate(read as (element: unknown) => Result);
}

export const textOf = (page: Page, selector: string) => onCanvas(page, selector, (element) => element.textContent.replaceAll("\u00a0", " "));
export const uidOf = (page: Page, selector: string) => onCanvas(page, selector, (element) => element.getAttribute("uid") ?? "");
export const shows = (page: Page, selector: string, text: string) => eventually(async () => assert.equal(await textOf(page, selector), text));

/** Where an element is in the window. `across` and `down` go from 0 to 1. */
export async function pointAt(page: Page, selector: string, across = 0.5, down = 0.5): Promise<[number, number]> {
  const { left, top, width, height } = await onCanvas(page, selector, (element) => {
    const frame = element.ownerDocument.defaultView?.frameElement as HTMLElement;
    const [outer, inner] = [frame.getBoundingClientRect(), element.getBoundingClientRect()];
    const scale = outer.width / frame.offsetWidth;
    return { left: outer.left + inner.left * scale, top: outer.top + inner.top * scale, width: inner.width * scale, height: inner.height * scale };
  });
  return [left + width * across, top + height * down];
}

export async function click(page: Page, selector: string) {
  await page.mouse.click(...(await pointAt(page, selector)));
}

/** Starts typing in an element, with the caret at one end. */
export async function typeIn(page: Page, selector: string, end: "Home" | "End" = "End") {
  await page.mouse.dblclick(...(await pointAt(page, selector, 0.9)));
  await page.getByRole("toolbar", { name: "Text" }).waitFor();
  await page.keyboard.press(`Control+${end}`);
}

/** Playwright's own dragging waits for a timer in every frame, and none runs in the canvas. */
export async function pressAt(page: Page, [x, y]: [number, number]) {
  const devtools = await page.context().newCDPSession(page);
  const send = (type: "mousePressed" | "mouseMoved" | "mouseReleased") =>
    devtools.send("Input.dispatchMouseEvent", { type, x, y, button: "left", buttons: type === "mouseReleased" ? 0 : 1, clickCount: 1 });
  await page.mouse.move(x, y);
  await send("mousePressed");
  return {
    moveTo(to: [number, number]) {
      [x, y] = to;
      return send("mouseMoved");
    },
    release: () => send("mouseReleased").then(() => devtools.detach()),
  };
}

export async function drag(page: Page, from: [number, number], to: [number, number]) {
  const mouse = await pressAt(page, from);
  await mouse.moveTo([from[0] + 8, from[1]]);
  await mouse.moveTo(to);
  await page.locator(".drop-line, .drop-holder").first().waitFor({ state: "attached" });
  await mouse.release();
}

export const hasStatus = (page: Page, status: "saved" | "offline") => page.locator(`.save-status[data-status=${status}]`).waitFor();

/** The canvas, patched step by step, is what the server renders from scratch. */
export async function assertEqualsServer(page: Page, daybook: Daybook, pageId: string) {
  await eventually(async () => {
    const { html } = JSON.parse(daybook.run("call", "editor_render", JSON.stringify({ documentId: pageId }))) as { html: string };
    const [shown, rendered] = await page.evaluate((html) => {
      const bodies = [document.querySelector("iframe")?.contentDocument?.body, new DOMParser().parseFromString(html, "text/html").body];
      // The order of attributes means nothing.
      return bodies.map((body) => body?.outerHTML.replaceAll(/(?: [\w:-]+="[^"]*")+/g, (all) => all.match(/ [\w:-]+="[^"]*"/g)?.sort().join("") ?? ""));
    }, html);
    assert.equal(shown, rendered);
  });
}
