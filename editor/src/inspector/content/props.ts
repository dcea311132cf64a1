// A component's props, as its root holds them.

import { textOf, type TreeNode } from "../../canvas";

const PREFIX = "prop:";

export function propsOf(root: TreeNode): [name: string, initial: string | number | boolean][] {
  const own = Object.entries(root.properties).filter(([key]) => key.startsWith(PREFIX));
  return own.map(([key, value]) => [key.slice(PREFIX.length), typeof value === "number" || typeof value === "boolean" ? value : (textOf(value) ?? "")]);
}

/** HTML lowers the case of attributes, so `link-text` and `linkText` are one prop. */
export const isSameProp = (a: string, b: string) => a.replaceAll(/[-_]/g, "").toLowerCase() === b.replaceAll(/[-_]/g, "").toLowerCase();
