// Design tokens: the custom properties that a page's stylesheets set on `:root`.

import type { SheetIndex } from "./rules";

export type TokenKind = "color" | "font" | "text" | "space" | "other";

export interface Token {
  /** Without the dashes. */
  name: string;
  kind: TokenKind;
  value: string;
  darkValue?: string;
  sheetId: string;
  /** With other tokens filled in, as the canvas has it. */
  resolved: string;
  shades: Token[];
}

export const referenceTo = ({ name }: Pick<Token, "name">) => `var(--${name})`;
export const tokenIn = (value: string) => /^var\(--([^\s,)]+)\)$/.exec(value)?.[1];

function kindOf(name: string, resolved: string): TokenKind {
  if (CSS.supports("color", resolved) && !/^(inherit|initial|unset)$/.test(resolved)) return "color";
  return (["font", "text", "space"] as const).find((kind) => name.startsWith(`${kind}-`)) ?? "other";
}

/** In the author's order. A colour's shades are listed under it. */
export function tokensOf(sheets: readonly SheetIndex[], view?: Window): Token[] {
  const computed = view?.getComputedStyle(view.document.documentElement);
  const tokens = new Map<string, Token>();
  for (const { rule } of sheets.flatMap(({ byKey }) => byKey.get("*") ?? []).filter(({ selector }) => selector === ":root")) {
    const conditions = rule.conditions.filter(({ name }) => name !== "layer");
    const isDark = conditions.length === 1 && /prefers-color-scheme:\s*dark/.test(conditions[0]?.prelude ?? "");
    for (const { name: property, value } of rule.declarations().filter(({ name }) => name.startsWith("--"))) {
      const [name, resolved] = [property.slice(2), computed?.getPropertyValue(property).trim() || value];
      const earlier = tokens.get(name);
      if (conditions.length === 0) tokens.set(name, { ...earlier, name, kind: kindOf(name, resolved), value, resolved, sheetId: rule.sheetId, shades: [] });
      else if (isDark && earlier) earlier.darkValue = value;
    }
  }
  return [...tokens.values()].filter((token) => {
    const base = tokens.get(/^(.+)-\d{2,3}$/.exec(token.name)?.[1] ?? "");
    return !(base?.kind === "color" && base.shades.push(token));
  });
}
