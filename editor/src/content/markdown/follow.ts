// Taking in someone else's version of a text with the smallest steps, so that the caret and the writer's own undo
// history stay where they are.

import type { Node } from "prosemirror-model";
import type { Transform } from "prosemirror-transform";

import { changesBetween, wordsOf } from "../text-changes";
import { isSpace } from "./parse";
import { schema } from "./schema";

/** What a writer has begun, and Markdown cannot hold yet, is left alone: an empty paragraph, a space at a line's end. */
export function follow(transform: Transform, target: Node) {
  followBlocks(transform, transform.doc, target, 0);
}

const isBlank = (node: Node) => node.type === schema.nodes.paragraph && node.children.every(({ text }) => text !== undefined && isSpace(text));

/** It works from the end, so that positions before each step still hold. */
function followBlocks(transform: Transform, old: Node, next: Node, start: number) {
  const placed: { node: Node; at: number }[] = [];
  old.forEach((node, offset) => placed.push({ node, at: start + offset }));
  const [blocks, targets] = [placed.filter(({ node }) => !isBlank(node)), next.children.filter((node) => !isBlank(node))];
  if (blocks.length === 0 || targets.length === 0) {
    if (blocks.length + targets.length > 0) transform.replaceWith(start, start + old.content.size, next.content);
    return;
  }
  for (const { from, to, newFrom, newTo } of changesBetween(blocks.map(({ node }) => node), targets, (a, b) => a.eq(b)).reverse()) {
    const following = blocks[to]?.at ?? start + old.content.size;
    const pairs = pairUp(blocks.slice(from, to), targets.slice(newFrom, newTo));
    let insertAt = following;
    for (const [block, target] of pairs.reverse()) {
      if (block && target) followBlock(transform, block.node, target, block.at);
      else if (target) transform.insert(insertAt, target);
      else if (block) transform.delete(block.at, block.at + block.node.nodeSize);
      insertAt = block?.at ?? insertAt;
    }
  }
}

/** Matches blocks that share most of their words, in order. The rest were removed or added. */
function pairUp<Block extends { node: Node }>(blocks: Block[], targets: Node[]): [Block | undefined, Node | undefined][] {
  const words = (node: Node) => new Set(node.textBetween(0, node.content.size, " ").toLowerCase().split(/[\s\p{P}]+/u).filter(Boolean));
  const [left, right] = [blocks.map(({ node }) => ({ node, words: words(node) })), targets.map((node) => ({ node, words: words(node) }))];
  const isAlike = (a: (typeof left)[number], b: typeof a) => [...a.words].filter((word) => b.words.has(word)).length * 2 >= Math.max(1, Math.min(a.words.size, b.words.size));
  const pairs: [Block | undefined, Node | undefined][] = [];
  let [block, target] = [0, 0];
  const take = (to: number, newTo: number) => {
    while (block < to || target < newTo) pairs.push([block < to ? blocks[block++] : undefined, target < newTo ? targets[target++] : undefined]);
  };
  for (const { from, to, newFrom, newTo } of changesBetween(left, right, isAlike)) {
    take(from, newFrom);
    take(to, newTo);
  }
  take(blocks.length, targets.length);
  return pairs;
}

function followBlock(transform: Transform, old: Node, next: Node, at: number) {
  if (old.isLeaf || !(old.type === next.type || (old.isTextblock && next.isTextblock && old.type.validContent(next.content) && next.type.validContent(old.content)))) {
    transform.replaceWith(at, at + old.nodeSize, next);
    return;
  }
  if (!old.sameMarkup(next)) transform.setNodeMarkup(at, next.type, next.attrs);
  if (!old.isTextblock) return followBlocks(transform, old, next, at + 1);

  const pieces = ({ children }: Node) => children.flatMap((node) => (node.text ? wordsOf(node.text).map((word) => schema.text(word, node.marks)) : [node]));
  const own = pieces(old);
  while (!old.type.spec.code && own.at(-1)?.text === " ") own.pop();
  for (const { from, to, newFrom, newTo } of changesBetween(own, pieces(next), (a, b) => a.eq(b), (piece) => piece.nodeSize).reverse()) {
    transform.replaceWith(at + 1 + from, at + 1 + to, next.content.cut(newFrom, newTo));
  }
}
