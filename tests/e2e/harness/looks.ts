// Comparing how two pages look in a browser.

import { existsSync, readFileSync, statSync } from "node:fs";
import { extname, join } from "node:path";
import type { TestContext } from "node:test";

import type { Browser, Page } from "playwright-core";
import { listen } from "./mock.ts";

const TYPES: Record<string, string> = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };

/** Serves a folder as any static host does, until the test ends. */
export function serveFolder(test: TestContext, folder: string): Promise<string> {
  return listen(test, (request, response) => {
    const path = join(folder, decodeURIComponent(new URL(request.url ?? "/", "http://host").pathname));
    const file = [path, join(path, "index.html")].find((guess) => existsSync(guess) && statSync(guess).isFile());
    response.writeHead(file ? 200 : 404, { "content-type": TYPES[extname(file ?? "")] ?? "application/octet-stream" });
    response.end(file && readFileSync(file));
  });
}

/** A tab that reaches no host but this machine. */
export async function offlineTab(browser: Browser): Promise<Page> {
  const tab = await browser.newPage({ reducedMotion: "reduce" });
  await tab.route((url) => url.hostname !== "127.0.0.1", (route) => route.abort());
  return tab;
}

export interface Look {
  png: Buffer;
  /** The box of each `<img>` that shows pixels, which Daybook encodes anew. */
  pictures: [x: number, y: number, width: number, height: number][];
}

/** The whole of the page that is open, at this width. */
export async function lookAt(tab: Page, width: number): Promise<Look> {
  await tab.setViewportSize({ width, height: 900 });
  const pictures = await tab.evaluate(async () => {
    await Promise.allSettled([document.fonts.ready, ...[...document.images].map((image) => ((image.loading = "eager"), image.decode()))]);
    // A new width can start transitions.
    for (const animation of document.getAnimations()) if (animation instanceof CSSTransition) animation.finish();
    const shown = [...document.images].filter((image) => image.naturalWidth > 0 && !image.src.endsWith(".svg"));
    return shown.map((image) => image.getBoundingClientRect()).map(({ x, y, width, height }) => [x + scrollX, y + scrollY, width, height] as Look["pictures"][number]);
  });
  return { png: await tab.screenshot({ fullPage: true, animations: "disabled" }), pictures };
}

/** The pixels that differ outside the original's pictures, and by how much of 255 those inside them do on average. */
export async function compare(tab: Page, original: Look, copy: Look): Promise<{ differing: number; pictureError: number }> {
  if (original.png.equals(copy.png)) return { differing: 0, pictureError: 0 };
  const input = { files: [original, copy].map(({ png }) => png.toString("base64")), pictures: original.pictures };
  return tab.evaluate(async ({ files, pictures }) => {
    const [a, b] = await Promise.all(files.map(async (file) => {
      const bitmap = await createImageBitmap(await (await fetch(`data:image/png;base64,${file}`)).blob());
      const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d", { willReadFrequently: true });
      context?.drawImage(bitmap, 0, 0);
      return context?.getImageData(0, 0, bitmap.width, bitmap.height);
    }));
    if (!a || !b || a.width !== b.width || a.height !== b.height) return { differing: Infinity, pictureError: Infinity };
    const isPicture = new Uint8Array(a.width * a.height);
    for (const [x, y, width, height] of pictures) {
      const [left, right] = [Math.max(0, Math.floor(x)), Math.min(a.width, Math.ceil(x + width))];
      for (let row = Math.max(0, Math.floor(y)); row < y + height; row++) isPicture.fill(1, row * a.width + left, row * a.width + right);
    }
    const [ours, theirs] = [a.data, b.data];
    let [differing, error, inPictures] = [0, 0, 0];
    for (let pixel = 0; pixel < isPicture.length; pixel++) {
      let difference = 0;
      for (let at = pixel * 4; at < pixel * 4 + 3; at++) difference += Math.abs((ours[at] ?? 0) - (theirs[at] ?? 0));
      if (isPicture[pixel]) [error, inPictures] = [error + difference / 3, inPictures + 1];
      else if (difference) differing++;
    }
    return { differing, pictureError: error / Math.max(1, inPictures) };
  }, input);
}
