// CSS values as people type, step and pick them.

import { referenceTo, type Token } from "./tokens";

const AMOUNT = /^(-?(?:\d+\.?\d*|\.\d+))([a-z%]*)$/i;
const FINE_UNITS = /^(r?em|fr|s)$/;

export const isAmount = (value: string) => AMOUNT.test(value);

/** What was typed as a value of the property: `12` is `12px`, and a token's name is that token. */
export function readValue(property: string, typed: string, tokens: readonly Token[]): string | undefined {
  const text = typed.trim().replace(/\s*;$/, "");
  const token = tokens.flatMap((token) => [token, ...token.shades]).find(({ name }) => name === text.replace(/^--/, ""));
  const accepts = (value: string) => CSS.supports(property, value.replace(/\s*!important$/, ""));
  const withUnit = (unit: string) => text.replaceAll(/(?<=^|\s)-?[\d.]+(?=\s|$)/g, `$&${unit}`);
  // No one means a line 24 times as high as its text.
  if (property === "line-height" && Number(text) > 5) return `${text}px`;
  if (token && (text.startsWith("--") || !accepts(text) || token.kind === "color")) return referenceTo(token);
  return text === "" ? "" : [text, withUnit("px"), withUnit("deg"), withUnit("ms"), `#${text}`].find(accepts);
}

/** A value some steps on, or as far as the property allows. `computed` stands in for one that is no plain amount. */
export function stepped(property: string, value: string, computed: string, steps: number): string {
  const [, digits = property === "scale" ? "1" : "0", written = ""] = AMOUNT.exec(value) ?? AMOUNT.exec(computed) ?? [];
  const unit = written || (["", "px", "deg"].find((unit) => CSS.supports(property, `2${unit}`)) ?? "");
  const isRatio = unit === "" && /^(line-height|opacity|scale)$/.test(property);
  const size = property === "font-weight" ? 100 : property === "letter-spacing" ? (unit === "px" ? 0.1 : 0.005) : isRatio ? 0.05 : FINE_UNITS.test(unit) ? 0.125 : 1;
  const start = size === 1 ? Math.round(Number(digits)) : Number(digits);
  const next = `${Number((start + steps * size).toFixed(3))}${unit}`;
  return [next, `0${unit}`].find((candidate) => CSS.supports(property, candidate)) ?? value;
}

/** A computed value, short enough for a field. */
export function tidy(computed: string): string {
  if (/^(rgb|color|okl)/.test(computed) && CSS.supports("color", computed)) return hexOf(computed).replace("#00000000", "transparent");
  return computed.replaceAll(/\d+\.\d{2,}(?=px)/g, (digits) => String(Number(Number(digits).toFixed(1))));
}

let pixel: OffscreenCanvasRenderingContext2D | null | undefined;

export function hexOf(color: string): string {
  pixel ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!pixel) return "#000000";
  pixel.clearRect(0, 0, 1, 1);
  pixel.fillStyle = "#000000";
  pixel.fillStyle = color;
  pixel.fillRect(0, 0, 1, 1);
  const bytes = [...pixel.getImageData(0, 0, 1, 1).data].map((byte) => byte.toString(16).padStart(2, "0"));
  return `#${(bytes[3] === "ff" ? bytes.slice(0, 3) : bytes).join("")}`;
}
