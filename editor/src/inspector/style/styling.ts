// One element's styles at one moment, as seen from a target: where each value comes from, and how to change it.

import { createContext, useContext, useSyncExternalStore } from "react";

import { type Breakpoint, classesOf, type Editor, type Surface, tagOf, type TreeNode } from "../../canvas";
import { byUid } from "../../canvas/view/rendering";
import { type Cascade, cascadeOf, type Claim, compare, INLINE, plainRank } from "../css/cascade";
import { expand, isInherited, longhandsOf } from "../css/longhands";
import { declarationOf, type Rule, type SheetIndex } from "../css/rules";
import { latestOf } from "../css/sheets";
import { isSame, specificityOf, splitAt } from "../css/syntax";
import type { Token } from "../css/tokens";
import { tidy } from "../css/values";
import { type Previews, previewsOf, type Unsaved, type Values } from "./previews";
import { narrowerThan, type Target } from "./target";

export type Origin = "here" | "overridden" | "elsewhere" | "inherited" | "default";

export interface Reading {
  origin: Origin;
  /** As written. Empty where no rule gives one. */
  value: string;
  /** What the browser made of it. */
  computed: string;
  /** The target's own declaration. */
  own?: Claim;
  /** The declaration that holds. */
  winner?: Claim;
  /** The ancestor that it is inherited from. */
  from?: Element;
}

interface Scene {
  editor: Editor;
  surface: Surface;
  node: TreeNode;
  sheets: readonly SheetIndex[];
  tokens: readonly Token[];
  breakpoints: readonly Breakpoint[];
  target: Target;
  choose: (selector: string) => void;
}

const IMPORTANT = " !important";

export class Styling {
  readonly element: Element;
  readonly cascade: Cascade;
  readonly previews: Previews;
  /** With its state. */
  readonly selector: string;
  readonly place: string;
  private readonly above = new Map<Element, Cascade>();
  private readonly readings = new Map<string, Reading>();
  /** The computed values that were asked for, as they first were. */
  private readonly seen = new Map<Element, Map<string, string>>();
  private readonly ancestors: Element[] = [];
  private newer?: Styling;

  constructor(readonly scene: Scene) {
    const { editor, surface, node, sheets, target } = scene;
    this.element = elementOf(scene);
    for (let above = this.element.parentElement; above; above = above.parentElement) this.ancestors.push(above);
    this.cascade = cascadeOf(this.element, surface.window, sheets, target.state);
    this.previews = previewsOf(editor);
    this.selector = target.state ? splitAt(target.selector, ",").map((part) => `${part}:${target.state}`).join(", ") : target.selector;
    this.place = [node.id, this.selector, target.breakpoint.id].join("\n");
  }

  /** The same on the newest rules, which the panel draws only a moment after the canvas. */
  get latest(): Styling {
    const sheets = latestOf(this.scene.sheets);
    const known = this.newer ?? this;
    if (sheets.every((sheet, index) => sheet === known.scene.sheets[index])) return known;
    return (this.newer = new Styling({ ...this.scene, sheets }));
  }

  isTarget({ selector, conditions }: Rule): boolean {
    const [condition, further] = conditions;
    const media = this.scene.target.breakpoint.mediaQuery ?? undefined;
    return !further && (condition?.name ?? "media") === "media" && isSame(condition?.prelude, media) && isSame(selector, this.selector);
  }

  read(property: string): Reading {
    const reading = this.readings.get(property) ?? this.trace(property);
    this.readings.set(property, reading);
    return reading;
  }

  computed(property: string, element: Element | null = this.element): string {
    if (!element) return "";
    const value = this.scene.surface.window.getComputedStyle(element).getPropertyValue(property);
    const seen = this.seen.get(element) ?? new Map<string, string>();
    if (!seen.has(property)) this.seen.set(element, seen.set(property, value));
    return value;
  }

  /** Whether a later styling would give the same answer to all that this one was asked. */
  isAsGoodAs(later: Styling): boolean {
    const { surface, sheets } = this.scene;
    const isEqual = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);
    return (
      (["surface", "node", "sheets", "breakpoints"] as const).every((part) => this.scene[part] === later.scene[part]) &&
      (["target", "tokens"] as const).every((part) => isEqual(this.scene[part], later.scene[part])) &&
      this.element === later.element &&
      this.ancestors.every((above, index) => above === later.ancestors[index]) &&
      isEqual(this.cascade.matches, later.cascade.matches) &&
      [...this.seen].every(([element, values]) => [...values].every(([property, value]) => later.computed(property, element) === value)) &&
      [...this.above].every(([element, { matches }]) => isEqual(matches, cascadeOf(element, surface.window, sheets).matches))
    );
  }

  /** How many of the page's elements the target styles. A loop's repeats count once. */
  get reach(): number {
    const { surface, target } = this.scene;
    if (target.newClass) return 1;
    try {
      return new Set([...surface.document.querySelectorAll(target.selector)].map((element) => element.getAttribute("uid") ?? element)).size;
    } catch {
      return 0;
    }
  }

  /** Shows values on the canvas. With none, takes the preview back. */
  preview(values?: Values) {
    this.previews.drag(values && this.unsaved(values, this.plan(values).values));
  }

  set(given: Values, options: { baseSeq?: number } = {}) {
    const { editor, node, target, breakpoints, surface } = this.scene;
    // Planned on older rules, a reset could write back a value that has just been changed.
    const { values, last, stylesheet } = new Styling({ ...this.scene, sheets: latestOf(this.scene.sheets) }).plan(given);
    const input = { stylesheet, selector: this.selector, media: target.breakpoint.mediaQuery ?? undefined, narrower: narrowerThan(target.breakpoint, breakpoints, surface.window), values, last };
    if (target.newClass && !Object.values(given).some(Boolean)) return this.preview();
    const calls = [{ tool: "site_assign_class", arguments: { nodeId: node.id, classId: target.newClass } }, { tool: "editor_set_style", arguments: input }];
    void this.previews.until(this.unsaved(given, values), target.newClass ? editor.run("batch", { calls }, options) : editor.run("editor_set_style", input, options));
  }

  /** The rules for the chosen state, made to hold on the element while it is not in that state. */
  get stateCss(): string {
    const forced = new Set(this.cascade.matches.filter(({ needsState }) => needsState).map(({ rule }) => rule));
    const winners = new Set([...this.cascade.claims.values()].flatMap(([winner]) => (winner && forced.has(winner.rule) ? winner.declaration : [])));
    const ordered = this.cascade.matches.toReversed().flatMap(({ declarations }) => declarations.filter((declaration) => winners.has(declaration)));
    return ordered.length > 0 ? `${byUid(this.scene.node.id)} { ${ordered.map(({ name, value }) => `${name}: ${value}${IMPORTANT}`).join("; ")} }` : "";
  }

  private trace(property: string): Reading {
    const longhands = longhandsOf(property);
    const ownOf = (longhand: string) => this.cascade.claims.get(longhand)?.find(({ rule }) => this.isTarget(rule));
    const longhand = longhands.find(ownOf) ?? longhands.find((name) => this.cascade.claims.has(name)) ?? longhands[0] ?? property;
    const [own, direct] = [ownOf(longhand), this.cascade.claims.get(longhand)?.[0]];
    const { winner, from } = direct || !isInherited(longhand) ? { winner: direct, from: undefined } : this.inherit(longhand);
    const origin = own ? (own === winner ? "here" : "overridden") : from ? "inherited" : winner ? "elsewhere" : "default";
    const claim = own ?? winner;
    const computed = tidy(this.computed(longhand));
    return { origin, own, winner, from, computed, value: claim?.declaration.name === property ? claim.declaration.value : claim ? claim.value || computed : "" };
  }

  private inherit(longhand: string): { winner?: Claim; from?: Element } {
    // The browser's own styles, as for a link or a heading, can come between.
    for (const from of this.ancestors) {
      const cascade = this.above.get(from) ?? cascadeOf(from, this.scene.surface.window, this.scene.sheets);
      this.above.set(from, cascade);
      const winner = cascade.claims.get(longhand)?.[0];
      if (winner) return longhand === "line-height" || this.computed(longhand, from) === this.computed(longhand) ? { winner, from } : {};
    }
    return {};
  }

  /** What to write so that the values hold, as far as that takes nothing from the rules of other elements. */
  private plan(given: Values): { values: Values; last: boolean; stylesheet: string } {
    const { sheets, target } = this.scene;
    const owned = this.cascade.matches.filter(({ rule }) => this.isTarget(rule));
    const declared = owned.flatMap(({ declarations }) => declarations);
    const [home, specificity] = [owned[0]?.rule, owned[0]?.specificity ?? specificityOf(this.selector)];
    const homeRank = [home ? sheets.findIndex(({ id }) => id === home.sheetId) : Infinity, home?.order ?? Infinity] as const;
    const values: Values = {};
    let [last, sheetId] = [false, home?.sheetId];

    for (const [property, written] of Object.entries(given)) {
      const longhands = longhandsOf(property);
      const { value, important } = declarationOf(property, written);
      for (const { name } of declared) if (longhandsOf(name).length > 0 && longhandsOf(name).every((longhand) => longhands.includes(longhand))) values[name] ??= "";
      values[property] = written;
      if (!value) {
        const { own } = this.read(property);
        const isSetApart = (longhand: string) => declared.some(({ name }) => name === longhand) || this.previews.valueOf(this.place, longhand) !== undefined;
        if (own && values[own.declaration.name] === undefined) Object.assign(values, withoutPart(own, longhands, isSetApart), given);
        sheetId = own?.rule.sheetId ?? sheetId;
        continue;
      }
      const claims = longhands.flatMap((longhand) => this.cascade.claims.get(longhand) ?? []);
      const rivals = claims.filter(({ rule }) => !this.isTarget(rule));
      const losesAt = (strong: boolean, at: readonly [number, number]) => rivals.some(({ rank }) => compare(rank, plainRank(strong, specificity, ...at)) > 0);
      const followsImportant = claims.some(({ rule, declaration }) => declaration.important && [this.selector, target.selector].some((own) => isSame(rule.selector, own)));
      const mayInsist = () => target.isDefault && (!!target.breakpoint.mediaQuery || this.reach <= 1);
      const strong = important || followsImportant || (losesAt(false, [Infinity, Infinity]) && mayInsist());
      values[property] = strong ? value + IMPORTANT : value;
      last ||= losesAt(strong, homeRank) && (important || target.isDefault || !!target.breakpoint.mediaQuery);
    }
    return { values, last, stylesheet: (last ? undefined : sheetId) ?? sheets.at(-1)?.id ?? "site" };
  }

  private unsaved(given: Values, written: Values): Unsaved {
    const { node, target } = this.scene;
    const isDirect = !!(target.newClass ?? target.state);
    const declarations = Object.entries(written).filter(([, value]) => value);
    const body = declarations.map(([name, value]) => `${name}: ${isDirect ? declarationOf(name, value).value + IMPORTANT : value}`).join("; ");
    // Twice, to outrank the forced state.
    const rule = `${isDirect ? byUid(node.id).repeat(2) : this.selector} { ${body} }`;
    return { place: this.place, values: given, css: `@media ${target.breakpoint.mediaQuery ?? "all"} { ${rule} }` };
  }
}

/** Takes a shorthand apart, so that the rest of what it says stays. */
function withoutPart({ declaration: { name, value, important } }: Claim, removed: string[], isSetApart: (longhand: string) => boolean): Values {
  const kept = [...expand(name, value)].filter(([longhand, part]) => part && !removed.includes(longhand) && !isSetApart(longhand));
  return { [name]: "", ...Object.fromEntries(kept.map(([longhand, part]) => [longhand, important ? part + IMPORTANT : part])) };
}

/** What the canvas does not show, such as a hidden element, is matched by its own tag and classes. */
function elementOf({ editor, surface, node }: Scene): Element {
  const { clicked } = editor;
  if (node.kind === "root") return surface.document.body;
  const shown = clicked?.ownerDocument === surface.document && clicked.isConnected && clicked.getAttribute("uid") === node.id ? clicked : surface.find(node.id);
  if (shown) return shown;
  const standIn = surface.document.createElement(/^[a-z][a-z\d-]*$/i.test(tagOf(node)) ? tagOf(node) : "div");
  standIn.className = classesOf(node).join(" ");
  return standIn;
}

export const isInline = (claim?: Claim) => claim?.rule.id === INLINE;

export const StylingContext = createContext<Styling | undefined>(undefined);

export function useStyling(): Styling {
  const styling = useContext(StylingContext);
  if (!styling) throw new Error("This is only shown inside the style panel.");
  return styling;
}

/** A property as it is now, with a value that is being dragged or saved. Only its own controls are drawn again. */
export function useReading(property: string): Reading {
  const styling = useStyling();
  const unsaved = useSyncExternalStore(styling.previews.shown.subscribe, () => styling.previews.valueOf(styling.place, property));
  // Once a value is saved its preview ends, and the field must not fall back to the one before.
  const reading = styling.latest.read(property);
  return unsaved ? { ...reading, origin: "here", value: declarationOf(property, unsaved).value } : reading;
}

/** The keyword that holds, whoever set it. */
export function useKeyword(property: string): string {
  const { value, computed } = useReading(property);
  return /^[\w -]+$/.test(value) && value !== "inherit" ? value : computed;
}
