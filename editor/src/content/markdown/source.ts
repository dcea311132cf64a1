// Writing rich text back over the Markdown that it was opened from.
//
// A block that was not touched is its source, byte for byte. In one that was, the edit is carried over to the source,
// so the rest keeps its spelling; the block is printed anew only if that would read as something else.

import type { Node } from "prosemirror-model";

import { changesBetween, mapPosition, textChanges } from "../text-changes";
import { type Block, documentOf, isSpace, parse, type Parsed } from "./parse";
import { print } from "./print";
import { schema } from "./schema";

interface Written {
  node: Node;
  text: string;
  /** The block that it is, or was edited from. */
  origin?: Block;
}

export class MarkdownSource {
  readonly document: Node;
  private readonly parsed: Parsed;
  private readonly newline: string;
  private readonly edited = new WeakMap<Node, Written>();

  constructor(private readonly text: string) {
    this.parsed = parse(text);
    this.document = documentOf(this.parsed);
    this.newline = text.includes("\r\n") ? "\r\n" : "\n";
  }

  /** The Markdown for `document` after any edits. */
  write({ children }: Node): string {
    const { blocks, end } = this.parsed;
    const changes = changesBetween(blocks.map(({ node }) => node), children, (a, b) => a.eq(b));
    if (changes.length === 0) return this.text;

    const kept = (origin: Block): Written => ({ node: origin.node, text: origin.source, origin });
    const replaced = changes.flatMap(({ from, to }) => blocks.slice(from, to));
    const moved = (node: Node) => replaced.filter((block) => block.node.eq(node)).map(kept)[0];
    const written = changes.flatMap(({ from, to, newFrom, newTo }, index) => [
      ...blocks.slice(changes[index - 1]?.to ?? 0, from).map(kept),
      ...children.slice(newFrom, newTo).map((node) => this.edited.get(node) ?? moved(node) ?? this.rewrite(node, blocks.slice(from, to))),
    ]);
    const parts = [...written, ...blocks.slice(changes.at(-1)?.to).map(kept)].filter(({ text }) => !isSpace(text));
    if (parts.length === 0) return blocks.length === 0 ? this.text : "";
    return (blocks[0]?.gap ?? "") + this.join(parts) + (blocks.length > 0 ? end : "");
  }

  private rewrite(node: Node, candidates: Block[]): Written {
    const origin = likeliest(node, candidates);
    const printed = print(node);
    const written = { node, origin, text: (origin && this.carryOver(origin, printed)) ?? printed.replaceAll("\n", this.newline) };
    this.edited.set(node, written);
    return written;
  }

  /** The origin's source, with the edits that turn its plain spelling into `printed`. */
  private carryOver({ node, source }: Block, printed: string): string | undefined {
    const before = print(node);
    if (before === source && this.newline === "\n") return printed;
    const [spelling, edits] = [textChanges(before, source), textChanges(before, printed)];
    const meaning = (text: string) => print(...parse(text, this.parsed.references).blocks.map((block) => block.node));
    const attempt = (side: "before" | "after") =>
      edits.reduceRight((text, { from, to, newFrom, newTo }) => {
        const start = mapPosition(spelling, from, from === to ? side : "after");
        const stop = from === to ? start : Math.max(start, mapPosition(spelling, to, "before"));
        return text.slice(0, start) + printed.slice(newFrom, newTo).replaceAll("\n", this.newline) + text.slice(stop);
      }, source);
    const wanted = meaning(printed);
    return [attempt("before"), attempt("after")].find((text) => meaning(text) === wanted);
  }

  private join(parts: Written[]): string {
    const { blocks } = this.parsed;
    const previous = new Map(blocks.map((block, index) => [block, blocks[index - 1]]));
    const count = (text: string) => parse(text).blocks.length;
    const texts = parts.map(({ text }) => text);
    const gaps = parts.map((part, index) => {
      const last = parts[index - 1];
      if (!last) return "";
      const gap = last.origin && part.origin && previous.get(part.origin) === last.origin ? part.origin.gap : undefined;
      if (gap && last.text === last.origin?.source && part.text === part.origin?.source) return gap;
      const staysApart = (between: string) => count(last.text + between + part.text) === count(last.text) + count(part.text);
      if (gap && staysApart(gap)) return gap;
      // A fence that was never closed, or code that is only indented, can run into a new neighbour.
      for (const at of [index - 1, index]) {
        const node = parts[at]?.node;
        if (node?.type === schema.nodes.code_block && !staysApart("\n\n")) texts[at] = print(node);
      }
      return this.newline.repeat(2);
    });
    return texts.map((text, index) => gaps[index] + text).join("");
  }
}

/** The block of the same type whose text starts and ends most like the node's. */
function likeliest(node: Node, candidates: Block[]): Block | undefined {
  const text = node.textContent;
  const likeness = ({ node: { textContent: other } }: Block) => {
    const shortest = Math.min(text.length, other.length);
    let [head, tail] = [0, 0];
    while (head < shortest && text[head] === other[head]) head++;
    while (head + tail < shortest && text.at(-1 - tail) === other.at(-1 - tail)) tail++;
    return head + tail;
  };
  const scored = candidates.filter((block) => block.node.type === node.type).map((block) => ({ block, score: likeness(block) }));
  return scored.sort((a, b) => b.score - a.score)[0]?.block;
}
