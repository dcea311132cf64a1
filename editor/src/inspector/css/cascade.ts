// Which rules match an element on the canvas, and which declaration of each longhand wins.

import { expand } from "./longhands";
import { type Condition, type Declaration, declarationOf, type Rule, type SheetIndex } from "./rules";
import { inState, splitAt, type State } from "./syntax";

/** Importance, layer, specificity, sheet, order. The first that differs decides. */
export type Rank = readonly [number, number, number, number, number];

export interface Match {
  rule: Rule;
  specificity: number;
  declarations: Declaration[];
  /** It matches only because of the chosen state. */
  needsState: boolean;
}

export interface Claim {
  rule: Rule;
  declaration: Declaration;
  value: string;
  rank: Rank;
}

export interface Cascade {
  /** The strongest first. */
  matches: Match[];
  /** By longhand, the winner first. */
  claims: Map<string, Claim[]>;
}

export const INLINE = "style attribute";
const UNLAYERED = 1e6;

export function compare(a: readonly number[], b: readonly number[]): number {
  const index = a.findIndex((part, at) => part !== b[at]);
  return index < 0 ? 0 : (a[index] ?? 0) - (b[index] ?? 0);
}

/** The rank of a declaration outside any layer. */
export function plainRank(important: boolean, specificity: number, sheet: number, order: number): Rank {
  return [Number(important), important ? -UNLAYERED : UNLAYERED, specificity, sheet, order];
}

export function matchesSafely(element: Element, selector: string): boolean {
  try {
    return element.matches(selector);
  } catch {
    // Such as another browser's pseudo-class.
    return false;
  }
}

function holds(view: Window, { name, prelude }: Condition): boolean {
  if (name === "media") return view.matchMedia(prelude).matches;
  return name === "supports" ? CSS.supports(prelude) : name === "layer";
}

function inlineRule(element: Element): Rule {
  const pairs = splitAt(element.getAttribute("style") ?? "", ";").map((part) => /^([^:]+?)\s*:\s*(.*)$/s.exec(part));
  const declarations = pairs.flatMap((pair) => (pair ? declarationOf(pair[1] ?? "", pair[2] ?? "") : []));
  return { id: INLINE, sheetId: "", selector: INLINE, conditions: [], order: 0, declarations: () => declarations };
}

export function cascadeOf(element: Element, view: Window, sheets: readonly SheetIndex[], state?: State): Cascade {
  const keys = ["*", element.localName.toLowerCase(), `#${element.getAttribute("id")}`, ...[...element.classList].map((name) => `.${name}`)];
  const found = new Map<Rule, Match>();
  for (const { rule, selector, specificity } of sheets.flatMap(({ byKey }) => keys.flatMap((key) => byKey.get(key) ?? []))) {
    if (specificity <= (found.get(rule)?.specificity ?? -1) || !matchesSafely(element, inState(selector, state))) continue;
    if (!rule.conditions.every((condition) => holds(view, condition))) continue;
    found.set(rule, { rule, specificity, declarations: rule.declarations(), needsState: !!state && !matchesSafely(element, inState(selector)) });
  }
  const inline = inlineRule(element);
  if (element.hasAttribute("style")) found.set(inline, { rule: inline, specificity: 1e9, declarations: inline.declarations(), needsState: false });

  const layers = sheets.flatMap((sheet) => sheet.layers);
  const rankOf = ({ rule, specificity }: Match, important = false): Rank => {
    const layer = rule.conditions.find(({ name }) => name === "layer");
    const level = layer ? layers.indexOf(layer.prelude) : UNLAYERED;
    return [Number(important), important ? -level : level, specificity, sheets.findIndex(({ id }) => id === rule.sheetId), rule.order];
  };
  const matches = [...found.values()].sort((a, b) => compare(rankOf(b), rankOf(a)));
  const claims = new Map<string, Claim[]>();
  for (const match of matches) {
    for (const declaration of match.declarations.filter(({ name }) => !name.startsWith("--")).reverse()) {
      for (const [longhand, value] of expand(declaration.name, declaration.value)) {
        claims.set(longhand, [...(claims.get(longhand) ?? []), { rule: match.rule, declaration, value, rank: rankOf(match, declaration.important) }]);
      }
    }
  }
  for (const rivals of claims.values()) rivals.sort((a, b) => compare(b.rank, a.rank));
  return { matches, claims };
}
