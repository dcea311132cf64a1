// @ts-check
/** @import { Cms, OnEvent, ToolHandler } from "./daybook" */

const NAV = /<nav\b([^>]* data-toc\b[^>]*)>(.*?)<\/nav>/s;
const HEADING = /<h2\b([^>]*)>(.*?)<\/h2>/gs;

/** @type {OnEvent} */
export const onEvent = async (event, cms) => {
  for (const { id, kind, version, change } of event.documents) {
    if (kind === "page" && version === "draft" && change !== "dropped") await update(id, cms);
  }
};

export const tools = {
  /** @type {ToolHandler<{ pageId: string }>} */
  add_table_of_contents: async ({ pageId }, cms) => {
    const { html, rootNodeId = "" } = await cms.call("site_read_document", { documentId: pageId });
    if (NAV.test(html)) throw Object.assign(new Error("This page has a table of contents already."), { code: "conflict" });
    const nav = `<nav data-toc aria-label="Contents"></nav>`;
    const { nodeIds } = await cms.call("site_insert_html", { parentId: rootNodeId, index: 0, html: nav });
    return { nodeId: nodeIds[0] };
  },
};

/** @type {(documentId: string, cms: Cms) => Promise<void>} */
async function update(documentId, cms) {
  // The page may have been deleted since the event.
  const page = await cms.call("site_read_document", { documentId }).catch((error) => {
    if (error.code !== "not_found") throw error;
  });
  const nav = page && NAV.exec(page.html);
  if (!nav) return;

  const headings = [...page.html.matchAll(HEADING)].map(([, attributes = "", inner = ""]) => {
    const [uid = "", id] = [attribute(attributes, "uid"), attribute(attributes, "id")];
    // An anchor made of the uid outlasts a change of the heading's words.
    return { uid, anchor: id ?? `section-${uid}`, isNew: !id, text: inner.replace(/<[^>]*>/g, "").trim() };
  });
  const unanchored = headings.filter(({ isNew }) => isNew);
  if (unanchored.length > 0) {
    await cms.content.tree.mutate(unanchored.map(({ uid, anchor }) => ({ op: "setAttribute", nodeId: uid, name: "id", value: anchor })));
  }

  const html = `<ol>${headings.map(({ anchor, text }) => `<li><a href="#${anchor}">${text}</a></li>`).join("")}</ol>`;
  const [, attributes = "", current = ""] = nav;
  if (current.replace(/ uid="\w+"/g, "") !== html) {
    await cms.call("site_replace_node_html", { nodeId: attribute(attributes, "uid") ?? "", html });
  }
}

/** @type {(attributes: string, name: string) => string | undefined} */
const attribute = (attributes, name) => new RegExp(` ${name}="([^"]*)"`).exec(attributes)?.[1];
