// What a declaration says about each longhand. The author's spelling is kept where a shorthand is a plain list.

import { wordsOf } from "./syntax";

export const SIDES = ["top", "right", "bottom", "left"] as const;
export const CORNERS = ["top-left", "top-right", "bottom-right", "bottom-left"].map((corner) => `border-${corner}-radius`);

const around = (pattern: string) => SIDES.map((side) => pattern.replace("*", side));
const LISTS: Record<string, string[]> = {
  "inset": [...SIDES],
  "gap": ["row-gap", "column-gap"],
  "overflow": ["overflow-x", "overflow-y"],
  "border-radius": CORNERS,
  ...Object.fromEntries(["width", "style", "color"].map((part) => [`border-${part}`, around(`border-*-${part}`)])),
  ...Object.fromEntries(["margin", "padding"].flatMap((box) => [
    [box, around(`${box}-*`)],
    [`${box}-block`, [`${box}-top`, `${box}-bottom`]],
    [`${box}-inline`, [`${box}-left`, `${box}-right`]],
  ])),
};
/** As they fall in left-to-right text. */
const LOGICAL: Record<string, string> = { "block-start": "top", "inline-end": "right", "block-end": "bottom", "inline-start": "left" };
const LINE_STYLE = /^(none|hidden|solid|dashed|dotted|double|groove|ridge|inset|outset)$/;

const scratch = document.createElement("div").style;
const physical = (name: string) => name.replace(/(block|inline)-(start|end)/, (side) => LOGICAL[side] ?? side).replace(/^inset-/, "");

function byBrowser(name: string, value: string): Map<string, string> {
  scratch.cssText = "";
  scratch.setProperty(name, value);
  return new Map([...scratch].map((longhand) => [physical(longhand), longhand === name ? value : scratch.getPropertyValue(longhand).replace(/^initial$/, "")]));
}

const known = new Map<string, string[]>();

export function longhandsOf(name: string): string[] {
  if (!known.has(name)) known.set(name, LISTS[name] ?? [...byBrowser(name, "initial").keys()]);
  return known.get(name) ?? [];
}

/** Empty if the browser ignores the declaration. A value is empty where only the browser's computed one can tell. */
export function expand(name: string, value: string): Map<string, string> {
  const parts = byBrowser(name, value);
  if (parts.size <= 1) return parts;
  const words = wordsOf(value);
  if (!words.includes("/")) LISTS[name]?.forEach((longhand, index) => parts.set(longhand, words[index] ?? words[index - 2] ?? words[0] ?? ""));
  if (name === "background" && words.length === 1 && CSS.supports("color", value) && !/gradient\(|url\(/.test(value)) parts.set("background-color", value);
  if (/^border(-(top|right|bottom|left))?$/.test(name) && words.length === 3 && LINE_STYLE.test(words[1] ?? "") && /^[\d.]/.test(value)) {
    for (const longhand of parts.keys()) {
      const word = words[["width", "style", "color"].findIndex((part) => longhand.endsWith(part))];
      if (word && !longhand.includes("image")) parts.set(longhand, word);
    }
  }
  return parts;
}

export function isInherited(name: string): boolean {
  return /^(color$|font-|line-height|letter-spacing|text-(align|transform|indent|shadow|wrap)|white-space|list-style|cursor|visibility)/.test(name);
}
