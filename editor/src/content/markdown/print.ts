// Rich text as Markdown in one plain spelling, for what has no source of its own yet.

import { defaultMarkdownSerializer as common, MarkdownSerializer } from "prosemirror-markdown";
import type { Node } from "prosemirror-model";

import { schema } from "./schema";

const RULES: Record<string, string> = { left: ":--", center: ":-:", right: "--:" };

/** Markdown cannot hold white space at a line's ends, and there is some whenever a writer is between words. */
function trimmed(block: Node): Node {
  const { firstChild, lastChild, content } = block;
  const padding = (edge: Node | null, pattern: RegExp) => (edge?.marks.some(({ type }) => type.spec.code) ? 0 : (edge?.text?.match(pattern)?.[0].length ?? 0));
  const from = padding(firstChild, /^[ \t]+/);
  return block.copy(content.cut(from, Math.max(from, content.size - padding(lastChild, /[ \t]+$/))));
}

const serializer: MarkdownSerializer = new MarkdownSerializer(
  {
    ...common.nodes,
    paragraph: (state, node, ...place) => common.nodes.paragraph?.(state, trimmed(node), ...place),
    heading: (state, node, ...place) => common.nodes.heading?.(state, trimmed(node), ...place),
    text(state, node, parent, index) {
      // After a line break, text could be taken for the start of a block just as well.
      if (parent.maybeChild(index - 1)?.type === schema.nodes.hard_break) state.text(state.esc(node.textContent.trimStart(), true), false);
      else common.nodes.text?.(state, node, parent, index);
    },
    raw(state, node) {
      state.text(node.textContent, false);
      state.closeBlock(node);
    },
    list_item(state, node) {
      if (node.attrs.checked !== null) state.write(node.attrs.checked ? "[x] " : "[ ] ");
      state.renderContent(node);
    },
    table(state, table) {
      const cellText = ({ content }: Node) => print(schema.node("paragraph", null, content)).replaceAll("|", "\\|");
      const columns = Array.from({ length: Math.max(...table.children.map((row) => row.childCount)) }, (_, column) => column);
      const line = (row: Node, text: (cell: Node) => string) => `| ${columns.map((column) => text(row.maybeChild(column) ?? schema.node("table_cell"))).join(" | ")} |`;
      const lines = table.children.map((row) => line(row, cellText));
      state.text(lines.toSpliced(1, 0, line(table.child(0), ({ attrs }) => RULES[attrs.align] ?? "---")).join("\n"), false);
      state.closeBlock(table);
    },
  },
  {
    ...common.marks,
    strike: { open: "~~", close: "~~", mixable: true, expelEnclosingWhitespace: true },
    verbatim: { open: "", close: "", escape: false },
  },
  { escapeExtraCharacters: /<(?=[A-Za-z/!?])|&(?=#?\w+;)|(?<=^\d+)\)(?= )/g },
);

export function print(...blocks: Node[]): string {
  return blocks.length > 0 ? serializer.serialize(schema.node("doc", null, blocks)) : "";
}
