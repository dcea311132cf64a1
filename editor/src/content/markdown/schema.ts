// What rich text can hold. Whatever has no rich form, such as raw HTML, is kept as its source: in a `raw` block, or
// under the `verbatim` mark.

import { schema as common } from "prosemirror-markdown";
import { type NodeSpec, Schema } from "prosemirror-model";

const like = (name: string, changes: NodeSpec = {}): NodeSpec => ({ ...common.spec.nodes.get(name), ...changes });
const markLike = (name: string) => ({ ...common.spec.marks.get(name) });

export const schema = new Schema({
  nodes: {
    doc: { content: "block+" },
    paragraph: like("paragraph"),
    blockquote: like("blockquote", { defining: true }),
    horizontal_rule: like("horizontal_rule"),
    heading: like("heading"),
    code_block: like("code_block"),
    raw: {
      group: "block",
      content: "text*",
      marks: "",
      code: true,
      defining: true,
      attrs: { kind: { default: "HTML" } },
      parseDOM: [{ tag: "pre[data-raw]", priority: 60, preserveWhitespace: "full", getAttrs: (pre) => ({ kind: pre.dataset.raw }) }],
      toDOM: ({ attrs }) => ["pre", { "data-raw": attrs.kind, spellcheck: "false" }, ["code", 0]],
    },
    ordered_list: like("ordered_list", { attrs: { order: { default: 1 }, tight: { default: true } } }),
    bullet_list: like("bullet_list", { attrs: { bullet: { default: "-" }, tight: { default: true } } }),
    list_item: {
      content: "block+",
      defining: true,
      attrs: { checked: { default: null } },
      parseDOM: [{ tag: "li", getAttrs: ({ dataset }) => ({ checked: dataset.checked ? dataset.checked === "true" : null }) }],
      toDOM: ({ attrs }) => ["li", { "data-checked": attrs.checked === null ? null : String(attrs.checked) }, 0],
    },
    table: { group: "block", content: "table_row+", isolating: true, parseDOM: [{ tag: "table" }], toDOM: () => ["table", ["tbody", 0]] },
    table_row: { content: "table_cell+", parseDOM: [{ tag: "tr" }], toDOM: () => ["tr", 0] },
    table_cell: {
      content: "(text | image)*",
      isolating: true,
      attrs: { align: { default: null } },
      parseDOM: [{ tag: "td" }, { tag: "th" }],
      toDOM: ({ attrs }) => ["td", { "data-align": attrs.align }, 0],
    },
    text: { group: "inline" },
    image: like("image"),
    hard_break: like("hard_break"),
  },
  marks: {
    em: markLike("em"),
    strong: markLike("strong"),
    strike: { parseDOM: [{ tag: "s" }, { tag: "del" }], toDOM: () => ["s"] },
    link: {
      ...markLike("link"),
      // Someone else may have written the address, so one that could run script never reaches the page.
      toDOM: ({ attrs }) => ["a", { href: /^(https?:|mailto:|tel:|[^:]*$)/i.test(attrs.href) ? attrs.href : null, title: attrs.title }],
    },
    code: { ...markLike("code"), excludes: "code verbatim" },
    verbatim: {
      code: true,
      inclusive: false,
      excludes: "code verbatim",
      attrs: { kind: { default: "html" } },
      parseDOM: [{ tag: "span[data-verbatim]", getAttrs: (span) => ({ kind: span.dataset.verbatim }) }],
      toDOM: ({ attrs }) => ["span", { "data-verbatim": attrs.kind, spellcheck: "false" }],
    },
  },
});
