// The system's Chromium. Playwright's own download is not used.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { TestContext } from "node:test";

import { type Browser, chromium } from "playwright-core";

import { skipWithout } from "./skip.ts";

export function findChromium(...preferred: string[]): string | undefined {
  const names = [...preferred, "chromium", "chromium-browser", "google-chrome"];
  const onPath = names.flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)));
  const onMac = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
  return (process.env.CHROMIUM ? [process.env.CHROMIUM] : [...onPath, onMac]).find((path) => existsSync(path));
}

/** The headless shell takes a third less CPU than the whole browser. */
export const startChromium = () => chromium.launch({ executablePath: findChromium("chromium-headless-shell") });

/** A browser until the test ends. Without one the test is skipped, or under `DAYBOOK_NO_SKIPS` it fails. */
export async function launchBrowser(test: TestContext): Promise<Browser | undefined> {
  if (!findChromium()) return skipWithout(test, "Chromium", "install it, or name it in CHROMIUM");
  const browser = await startChromium();
  test.after(() => browser.close());
  return browser;
}
