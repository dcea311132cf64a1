// The inspector and the side panels in a browser.

import assert from "node:assert/strict";

import type { Locator, Page } from "playwright-core";

import { button } from "./admin.ts";
import { click, hasStatus, uidOf } from "./canvas.ts";
import { call, type McpClient } from "./mcp.ts";
import { eventually } from "./waiting.ts";

export const field = (within: Page | Locator, name: string) => within.getByLabel(name, { exact: true });

/** Clicks an element on the canvas, and waits until the inspector is about it. */
export async function inspect(page: Page, selector: string) {
  await click(page, selector);
  await page.locator(`.inspector[data-node="${await uidOf(page, selector)}"]`).waitFor();
}

export async function enter(page: Page, name: string, text: string) {
  await field(page, name).fill(text);
  await page.keyboard.press("Enter");
  await hasStatus(page, "saved");
}

/** Sends the open dialog's form from the field that has the focus. */
export async function submit(page: Page) {
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

export async function choose(page: Page, menu: string, item: string) {
  await button(page, menu).click();
  await page.getByRole("menuitem", { name: item, exact: true }).click();
}

/** What the browser computes for an element of the canvas. */
export function looks(page: Page, selector: string, property: string, expected: string) {
  const read = ([selector = "", property = ""]: string[]) => {
    const element = document.querySelector("iframe")?.contentDocument?.querySelector(selector);
    return element && getComputedStyle(element).getPropertyValue(property);
  };
  return eventually(async () => assert.equal(await page.evaluate(read, [selector, property]), expected));
}

/** The site's stylesheet on one line. */
export async function cssOf(agent: McpClient): Promise<string> {
  const { css } = await call<{ css: string }>(agent, "site_read_styles", {});
  return css.replaceAll(/\s+/g, " ").trim();
}

export const cssBecomes = (agent: McpClient, expected: string) => eventually(async () => assert.equal(await cssOf(agent), expected));
