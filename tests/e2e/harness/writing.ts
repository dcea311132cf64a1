// What the tests of the content screens share.

import { readFileSync } from "node:fs";

import type { Locator, Page } from "playwright-core";

import { call, type McpClient } from "./mcp.ts";

interface Entry {
  slug: string;
  status: string;
  scheduledAt?: string;
  fields: Record<string, unknown>;
}

export const photo = (number: number) => ({
  name: `photo-${number}.jpg`,
  mimeType: "image/jpeg",
  buffer: readFileSync(new URL(import.meta.resolve(`startbootstrap-agency/dist/assets/img/portfolio/${number}.jpg`))),
});

export const entryOf = (agent: McpClient, documentId: string) => call<Entry>(agent, "content_get_document", { documentId });
export const openId = (page: Page) => new URL(page.url()).pathname.split("/").at(-1) ?? "";
export const saved = (page: Page) => page.locator(".save-status[data-status=saved]:visible").waitFor();

export async function createEntry(agent: McpClient, fields: object, rest: object = {}): Promise<string> {
  return (await call<{ documentId: string }>(agent, "content_create_document", { collection: "posts", fields, ...rest })).documentId;
}

/** Selects a word in rich text, or with `after` puts the caret behind it. */
export async function selectWord(text: Locator, word: string, where?: "after") {
  await text.focus();
  await text.evaluate(
    async (root, wanted) => {
      // The editor puts its own selection back shortly after it gets the focus.
      await new Promise((resume) => setTimeout(resume, 50));
      const nodes = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      while (nodes.nextNode() && !nodes.currentNode.textContent?.includes(wanted.word));
      const [node, start] = [nodes.currentNode, nodes.currentNode.textContent?.indexOf(wanted.word) ?? 0];
      getSelection()?.setBaseAndExtent(node, start + (wanted.where ? wanted.word.length : 0), node, start + wanted.word.length);
      document.dispatchEvent(new Event("selectionchange"));
    },
    { word, where },
  );
}
