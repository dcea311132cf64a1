// A stylesheet's rules, flattened and filed by what they can match, so that an element meets only a few of them.

import { childrenOf, type Draft, textOf, type TreeNode } from "../../canvas";
import { classesIn, keyOf, specificityOf, splitAt } from "./syntax";

export interface Declaration {
  name: string;
  /** Without `!important`. */
  value: string;
  important: boolean;
}

export interface Condition {
  name: string;
  prelude: string;
}

export interface Rule {
  id: string;
  sheetId: string;
  selector: string;
  /** The at-rules around it, outermost first. */
  conditions: Condition[];
  order: number;
  declarations: () => Declaration[];
}

export interface Filed {
  rule: Rule;
  /** One selector of the rule's list. */
  selector: string;
  specificity: number;
}

export interface SheetIndex {
  id: string;
  slug: string;
  byKey: Map<string, Filed[]>;
  classes: Set<string>;
  /** In the order of their rank. */
  layers: string[];
}

const GROUPS = new Set(["media", "supports", "layer", "container"]);
const text = (node: TreeNode, key: string) => textOf(node.properties[key]) ?? "";

export function declarationOf(name: string, written: string): Declaration {
  const value = written.replace(/\s*!\s*important\s*$/i, "");
  return { name: name.startsWith("--") ? name : name.toLowerCase(), value, important: value !== written };
}

const parse = (list: string) => ({
  classes: classesIn(list),
  selectors: splitAt(list, ",").map((selector) => ({ selector, key: keyOf(selector), specificity: specificityOf(selector) })),
});

// A frame replaces only the nodes that changed, so the others need no second look.
const parsed = new WeakMap<TreeNode, ReturnType<typeof parse>>();
const indexes = new WeakMap<Draft, SheetIndex>();

export function indexOf(draft: Draft): SheetIndex {
  const built = indexes.get(draft);
  if (built) return built;
  const index: SheetIndex = { id: draft.id, slug: text(draft.root, "slug"), byKey: new Map(), classes: new Set(), layers: [] };
  let order = 0;

  function file(node: TreeNode, selector: string, conditions: Condition[], isNested: boolean) {
    const declarations = () => childrenOf(draft.nodes, node).flatMap((child) => (child.kind === "declaration" ? declarationOf(text(child, "name"), text(child, "value")) : []));
    const rule = { id: node.id, sheetId: draft.id, selector, conditions, order: order++, declarations };
    const parts = (isNested ? undefined : parsed.get(node)) ?? parse(selector);
    parsed.set(node, parts);
    for (const name of parts.classes) index.classes.add(name);
    for (const { key, ...part } of parts.selectors) {
      const filed = index.byKey.get(key) ?? [];
      index.byKey.set(key, filed);
      filed.push({ rule, ...part });
    }
  }

  function visit(parent: TreeNode, conditions: Condition[], outer?: string) {
    for (const node of childrenOf(draft.nodes, parent)) {
      if (node.kind === "rule") {
        const selector = outer ? nest(outer, text(node, "selector")) : text(node, "selector");
        file(node, selector, conditions, !!outer);
        visit(node, conditions, selector);
      } else if (node.kind === "atRule" && GROUPS.has(text(node, "name").toLowerCase())) {
        const condition = { name: text(node, "name").toLowerCase(), prelude: text(node, "prelude") };
        if (condition.name === "layer") index.layers.push(...splitAt(condition.prelude, ","));
        if (outer) file(node, outer, [...conditions, condition], true);
        visit(node, [...conditions, condition], outer);
      }
    }
  }

  visit(draft.root, []);
  indexes.set(draft, index);
  return index;
}

function nest(outer: string, inner: string): string {
  const parent = `:is(${outer})`;
  return splitAt(inner, ",").map((part) => (part.includes("&") ? part.replaceAll("&", () => parent) : `${parent} ${part}`)).join(", ");
}
