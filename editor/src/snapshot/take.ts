// Draws a page out of sight and photographs it, for a server that has no Chromium.

import { domToCanvas } from "modern-screenshot";

import { measure, type Measuring } from "./measure.js";

interface Drawing extends Measuring {
  html: string;
  stylesheets: Record<string, string>;
  width: number;
  height: number;
  maxImageChars: number;
}

export async function takeSnapshot({ html, stylesheets, width, height, maxImageChars, ...options }: Drawing): Promise<object> {
  const source = new DOMParser().parseFromString(html, "text/html");
  for (const link of source.querySelectorAll("link")) {
    const css = stylesheets[link.getAttribute("href") ?? ""];
    if (css !== undefined) link.replaceWith(Object.assign(source.createElement("style"), { textContent: css }));
  }
  const frame = document.createElement("iframe");
  frame.sandbox.add("allow-same-origin");
  frame.inert = true;
  frame.style.cssText = `position:fixed;left:-99999px;top:0;border:0;max-width:none;width:${width}px;height:${height}px`;
  frame.scrolling = "no";
  frame.srcdoc = "<!doctype html>";
  try {
    await new Promise((resolve) => {
      frame.onload = resolve;
      document.body.append(frame);
    });
    const page = frame.contentDocument;
    if (!page) return {};
    page.documentElement.replaceWith(source.documentElement);
    const measured = await measure(page, options);
    if (!measured.area) return measured;
    const [x, y, across, down] = measured.area;
    const style = { transform: `translate(${-x}px, ${-y}px)`, width: `${width}px` };
    const backgroundColor = [page.documentElement, page.body].map((element) => getComputedStyle(element).backgroundColor).find((color) => color !== "rgba(0, 0, 0, 0)") ?? "white";
    for (let { scale } = measured; ; scale *= 0.7) {
      const canvas = await domToCanvas(page.documentElement, { width: across, height: down, scale, style, backgroundColor, timeout: 3000 });
      const png = canvas.toDataURL().replace(/^.*,/, "");
      if (png.length <= maxImageChars) return { ...measured, png };
    }
  } finally {
    frame.remove();
  }
}
