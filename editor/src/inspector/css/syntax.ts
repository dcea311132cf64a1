// Just enough of CSS's syntax to take selectors and values apart.

export const STATES = ["hover", "focus", "focus-visible", "active", "disabled"] as const;
export type State = (typeof STATES)[number];

const STATE = new RegExp(`:(${STATES.join("|")}|focus-within)(?![\\w-])`, "g");
const NAME = String.raw`(?:[\w\u0080-\uffff-]|\\[0-9a-f]{1,6} ?|\\.)+`;
const SIMPLE = new RegExp(String.raw`\[[^\]]*\]|(?:::?|[.#])?${NAME}\(?`, "gi");
const CLASS = new RegExp(String.raw`\.(${NAME})`, "gi");

/** Splits at the separators that are outside brackets and strings. */
export function splitAt(text: string, separators: string): string[] {
  const parts = [];
  let [start, depth, quote] = [0, 0, ""];
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === "\\") at++;
    else if (quote) quote = character === quote ? "" : quote;
    else if (`"'`.includes(character)) quote = character;
    else if ("([".includes(character)) depth++;
    else if (")]".includes(character)) depth--;
    else if (depth === 0 && separators.includes(character)) {
      parts.push(text.slice(start, at));
      start = at + 1;
    }
  }
  return [...parts, text.slice(start)].map((part) => part.trim()).filter(Boolean);
}

export const wordsOf = (value: string) => splitAt(value, " \t\n");

function closing(text: string, from: number): number {
  let depth = 1;
  for (let at = from; at < text.length; at++) {
    if (text[at] === "(") depth++;
    else if (text[at] === ")" && --depth === 0) return at;
  }
  return text.length;
}

/** As one number: ids count a million, classes a thousand. */
export function specificityOf(selector: string): number {
  const simple = new RegExp(SIMPLE);
  let total = 0;
  for (let found; (found = simple.exec(selector)); ) {
    const [part] = found;
    const weight = part.startsWith("#") ? 1e6 : /^(\.|\[|:(?!:))/.test(part) ? 1e3 : 1;
    if (!/^:(is|not|has|where)\($/.test(part)) total += weight;
    if (!part.endsWith("(")) continue;
    const end = closing(selector, simple.lastIndex);
    if (/^:(is|not|has)\($/.test(part)) total += Math.max(0, ...splitAt(selector.slice(simple.lastIndex, end), ",").map(specificityOf));
    simple.lastIndex = end;
  }
  return total;
}

/** A class, id or tag that every element which the selector matches must have, or `*`. */
export function keyOf(selector: string): string {
  const last = splitAt(selector, " \t\n>+~").at(-1) ?? "";
  const plain = /^[^:[]*/.exec(last)?.[0] ?? "";
  if (selector.includes("\\")) return "*";
  return /[.#][^.#]+$/.exec(plain)?.[0] ?? (plain.toLowerCase() || "*");
}

export function classesIn(selector: string): string[] {
  return [...selector.replaceAll(/\[[^\]]*\]/g, "").matchAll(CLASS)].map(([, name = ""]) => name.replaceAll(/\\(.)/g, "$1"));
}

/** The selector as it would match with the element in this state and no other, wherever the real pointer is. */
export function inState(selector: string, state?: State): string {
  const holds = (name: string) => name === state || (state === "focus-visible" && name === "focus");
  return selector.replaceAll(STATE, (whole, name: string) => (holds(name) ? ":is(*)" : name === "disabled" ? whole : ":not(*)"));
}

/** Whether two selectors or queries differ in their spaces at most. */
export function isSame(a = "", b = ""): boolean {
  const tight = (text: string) => text.replaceAll(/\s+/g, " ").replaceAll(/ ?([,>+~]) ?|(:) /g, "$1$2");
  return a === b || tight(a) === tight(b);
}
