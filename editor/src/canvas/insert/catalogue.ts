// What the insert panel offers. To add blocks, put a file in ./blocks whose default export is a list of them.

import type { LucideIcon } from "lucide-react";

export interface Block {
  name: string;
  /** The heading that it is listed under. "Sections" are shown as pictures, and land between the page's sections. */
  group: string;
  icon?: LucideIcon;
  html: string;
  /** Each sheet is added unless the site has its first selector already, so a user's changes to it stay. */
  css?: string[];
  /** It shows the `entry` around it, which a page has only inside a loop. */
  needsEntry?: boolean;
}

export const SECTIONS = "Sections";

const files = import.meta.glob<Block[]>("./blocks/*.ts", { eager: true, import: "default" });

export const BLOCKS = Object.values(files).flat();

/** The block as it is to be inserted into a page whose stylesheets are `existing`. */
export function markupOf({ html, css = [] }: Block, existing: string): string {
  const missing = css.filter((sheet) => !existing.includes(sheet.slice(0, sheet.indexOf("{") + 1).trim()));
  return missing.length > 0 ? `${html}<style>${missing.join("\n")}</style>` : html;
}
