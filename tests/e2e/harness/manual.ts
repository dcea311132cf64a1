// The manual's pages, taken apart into examples, links and headings.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

const FENCED = /^ *```(\w*)\n([^]*?)^ *```$/gm;

export interface Example {
  language: string;
  /** A whole block, or one command of a shell block without its comment. */
  code: string;
}

export interface ManualPage {
  /** From the project's root. */
  path: string;
  text: string;
  examples: Example[];
  links: string[];
  anchors: string[];
}

function examplesIn(language: string, block: string): Example[] {
  // A block without a language is a drawing.
  if (!language) return [];
  if (language !== "sh") return [{ language, code: block }];
  const commands = block.split(/(?<!\\)\n/).map((line) => line.replace(/(^|\s+)# .*/, "").trim());
  return commands.filter(Boolean).map((code) => ({ language, code }));
}

function readPage(path: string): ManualPage {
  const text = readFileSync(join(ROOT, path), "utf8");
  const prose = text.replace(FENCED, "");
  return {
    path,
    text,
    examples: [...text.matchAll(FENCED)].flatMap(([, language = "", block = ""]) => examplesIn(language, block)),
    links: [...prose.replace(/`[^`]*`/g, "").matchAll(/\]\(([^)\s]+)\)/g)].map(([, link = ""]) => link),
    anchors: [...prose.matchAll(/^#+ (.*)/gm)].map(([, heading = ""]) => heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")),
  };
}

export const PAGES = ["README.md", ...readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`)].map(readPage);
