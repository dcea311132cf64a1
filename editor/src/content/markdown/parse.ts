// Markdown as blocks of rich text, each with the exact source that it came from.

import MarkdownIt, { type StateBlock, type StateCore, type StateInline, type Token } from "markdown-it";
import { defaultMarkdownParser, MarkdownParser } from "prosemirror-markdown";
import type { Node } from "prosemirror-model";

import { schema } from "./schema";

export interface Block {
  node: Node;
  source: string;
  /** The white space between the block before and this one. */
  gap: string;
}

export interface Parsed {
  blocks: Block[];
  /** The white space after the last block. */
  end: string;
  /** The definitions that `[text][label]` links need, for parsing one block alone. */
  references: object;
}

/** Only what Markdown counts as white space. A no-break space is text. */
export const isSpace = (text: string) => !/[^ \t\r\n]/.test(text);

const FOOTNOTE = /^\[\^[^\]\s]+\]/;

/** A footnote's text, to the first blank line that nothing indented follows. */
function footnoteBlock(state: StateBlock, first: number, last: number, silent: boolean): boolean {
  const startsOne = (line: number) => /^ {0,3}\[\^[^\]\s]+\]:/.test(state.getLines(line, line + 1, state.blkIndent, false));
  if (!startsOne(first)) return false;
  if (silent) return true;
  let end = first + 1;
  for (let line = end; line < last && !startsOne(line); line++) {
    if (state.isEmpty(line)) continue;
    if ((state.sCount[line] ?? 0) < state.blkIndent + (line > end ? 4 : 0)) break;
    end = line + 1;
  }
  Object.assign(state.push("footnote", "", 0), { map: [first, end], content: state.getLines(first, end, state.blkIndent, false) });
  state.line = end;
  return true;
}

function footnoteMark(state: StateInline, silent: boolean): boolean {
  const [mark] = (state.src[state.pos] === "[" && FOOTNOTE.exec(state.src.slice(state.pos, state.posMax))) || [];
  if (!mark) return false;
  if (!silent) state.push("footnote_mark", "", 0).content = mark;
  state.pos += mark.length;
  return true;
}

function taskBoxes({ tokens }: StateCore) {
  for (const [index, item] of tokens.entries()) {
    const text = item.type === "list_item_open" && tokens[index + 1]?.type === "paragraph_open" ? tokens[index + 2] : undefined;
    const box = text && /^\[([ xX])\](\s+|$)/.exec(text.content);
    if (!box) continue;
    item.meta = box[1] !== " ";
    text.content = text.content.slice(box[0].length);
  }
}

const tokenizer = new MarkdownIt("default", { html: true, maxNesting: 100 } as object);
tokenizer.block.ruler.before("reference", "footnote", footnoteBlock, { alt: ["paragraph", "reference"] });
tokenizer.inline.ruler.before("link", "footnote_mark", footnoteMark);
tokenizer.core.ruler.after("block", "task_boxes", taskBoxes);
// Addresses stay as they were written. The server decides which of them are safe to serve.
tokenizer.normalizeLink = (url) => url.replaceAll(" ", "%20");
tokenizer.normalizeLinkText = (url) => url;
tokenizer.validateLink = () => true;

const isTight = (tokens: Token[], list: number) => tokens.slice(list).find(({ type }) => type === "paragraph_open")?.hidden ?? true;
const cell = { block: "table_cell", getAttrs: (token: Token) => ({ align: token.attrGet("style")?.split(":")[1] ?? null }) };
let pending: Token[] = [];
/** It is handed one block's tokens at a time, in place of text. */
const builder = new MarkdownParser(schema, { parse: () => pending } as unknown as MarkdownIt, {
  ...defaultMarkdownParser.tokens,
  bullet_list: { block: "bullet_list", getAttrs: (token, tokens, index) => ({ bullet: token.markup, tight: isTight(tokens, index) }) },
  ordered_list: { block: "ordered_list", getAttrs: (token, tokens, index) => ({ order: Number(token.attrGet("start") ?? 1), tight: isTight(tokens, index) }) },
  list_item: { block: "list_item", getAttrs: (token) => ({ checked: token.meta }) },
  image: {
    node: "image",
    getAttrs: (token) => ({ src: token.attrGet("src"), title: token.attrGet("title"), alt: token.children?.map(({ content }) => content).join("") || null }),
  },
  html_block: { block: "raw", noCloseToken: true },
  footnote: { block: "raw", noCloseToken: true, attrs: { kind: "Footnote" } },
  html_inline: { mark: "verbatim", noCloseToken: true },
  footnote_mark: { mark: "verbatim", noCloseToken: true, attrs: { kind: "footnote" } },
  s: { mark: "strike" },
  table: { block: "table" },
  thead: { ignore: true },
  tbody: { ignore: true },
  tr: { block: "table_row" },
  th: cell,
  td: cell,
});

export function parse(text: string, known: object = {}): Parsed {
  const references = { ...known };
  const tokens = tokenizer.parse(text, { references });
  const lineStarts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
  const blocks: Block[] = [];
  let done = 0;
  function take(from: number, to: number, node?: Node) {
    let end = to;
    while (end > from && isSpace(text.charAt(end - 1))) end--;
    const source = text.slice(from, end);
    // A paragraph that shows nothing, such as a link without text, would pass for an empty line.
    const isUnseen = !node || (node.type === schema.nodes.paragraph && isSpace(node.textContent) && node.children.every((child) => child.isText));
    const raw = () => schema.node("raw", { kind: node ? "Markdown" : "Links" }, schema.text(source.replace(/\r\n?/g, "\n")));
    blocks.push({ node: isUnseen ? raw() : node, source, gap: text.slice(done, from) });
    done = end;
  }
  // Definitions of links yield no tokens, and must not vanish.
  function takeSkipped(to: number) {
    const start = text.slice(done, to).search(/[^ \t\r\n]/);
    if (start >= 0) take(done + start, to);
  }

  let first = 0;
  for (const [index, token] of tokens.entries()) {
    if (token.level > 0 || token.nesting === 1) continue;
    pending = tokens.slice(first, index + 1);
    first = index + 1;
    const [from = 0, to] = pending[0]?.map?.map((line) => lineStarts[line] ?? text.length) ?? [];
    takeSkipped(from);
    take(from, to ?? text.length, builder.parse("").child(0));
  }
  takeSkipped(text.length);
  return { blocks, end: text.slice(done), references };
}

export function documentOf({ blocks }: Parsed): Node {
  return schema.node("doc", null, blocks.length > 0 ? blocks.map(({ node }) => node) : schema.node("paragraph"));
}
