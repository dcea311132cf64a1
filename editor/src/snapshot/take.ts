// Draws a page out of sight and photographs it, for a server that has no Chromium.

import { domToForeignObjectSvg } from "modern-screenshot";

import { type Area, measure, type Measuring } from "./measure.js";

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
    return measured.area ? { ...measured, png: await photograph(page, measured.area, measured.scale, maxImageChars) } : measured;
  } catch (error) {
    // The server reports an empty answer at once, where it would wait for a missing one.
    console.error(error);
    return {};
  } finally {
    frame.remove();
  }
}

async function photograph(page: Document, [x, y, width, height]: Area, scale: number, maxChars: number): Promise<string> {
  const root = page.documentElement;
  // The picture is made from XML, which takes fewer names than HTML does.
  for (const element of page.querySelectorAll("*")) {
    for (const name of element.getAttributeNames()) if (!/^(xlink:)?[a-z][\w-]*$/i.test(name)) element.removeAttribute(name);
  }
  const style = { transform: `translate(${-x}px, ${-y}px)`, width: `${root.clientWidth}px` };
  const colors = [root, page.body].map((element) => getComputedStyle(element).backgroundColor);
  const backgroundColor = colors.find((color) => color !== "rgba(0, 0, 0, 0)") ?? "white";
  const svg = await domToForeignObjectSvg(root, { width, height, style, backgroundColor, timeout: 3000 });
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}` });
  await image.decode();
  for (; ; scale *= 0.7) {
    const canvas = Object.assign(document.createElement("canvas"), { width: Math.ceil(width * scale), height: Math.ceil(height * scale) });
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    const png = canvas.toDataURL().replace(/^.*,/, "");
    if (png.length <= maxChars) return png;
  }
}
