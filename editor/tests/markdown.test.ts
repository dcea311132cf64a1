// Rich text over Markdown, without a browser: what an edit does to the source, and what another's edit does to the caret.

import assert from "node:assert/strict";
import { test } from "node:test";

import type { Node } from "prosemirror-model";
import { Transform } from "prosemirror-transform";

import { follow } from "../src/content/markdown/follow";
import { print } from "../src/content/markdown/print";
import { schema } from "../src/content/markdown/schema";
import { MarkdownSource } from "../src/content/markdown/source";

const ODD = `Setext title
============

Some _odd_ __spelling__ with \\*stars\\*, a [ref][one], caf&eacute; and<br>more,
wrapped by hand.[^note]${"  "}
After a break.


| Name   | Price |
|:-------|------:|
| Sencha |  4.50 |

7) seventh
7) eighth

   ~~~sh
   brew  kettle
   ~~~

+ [ ] open
+ [X] closed

<div class='box'>
  <b>raw words</b>
</div>

> quoted
lazily

***
#  Spaced heading  ##
    indented code

[one]: https://example.test  'Named'

[^note]: Footnote text,
    continued below.
`;

function positionOf(doc: Node, word: string): number {
  let found = -1;
  doc.descendants(({ text }, at) => void (found < 0 && text?.includes(word) && (found = at + text.indexOf(word))));
  assert.ok(found >= 0, `“${word}” is in the text`);
  return found;
}

function edited(markdown: string, change: (transform: Transform) => void): string {
  const source = new MarkdownSource(markdown);
  const transform = new Transform(source.document);
  change(transform);
  return source.write(transform.doc);
}

const replace = (word: string, typed: string) => (transform: Transform) => {
  const at = positionOf(transform.doc, word);
  transform.replaceWith(at, at + word.length, schema.text(typed, transform.doc.nodeAt(at)?.marks));
};
const paragraph = (text?: string) => schema.node("paragraph", null, text ? schema.text(text) : undefined);

test("fixing any one word changes only that word, with either line ending", () => {
  const words = "Setext odd spelling stars ref more wrapped hand After Price Sencha seventh eighth kettle open closed raw quoted lazily Spaced indented Named Footnote below".split(" ");
  for (const markdown of [ODD, ODD.replaceAll("\n", "\r\n")]) {
    for (const word of words) assert.equal(edited(markdown, replace(word, "fixed")), markdown.replace(word, "fixed"), word);
  }
});

test("several fixes in one block each change only their word", () => {
  const result = edited(ODD, (transform) => ["odd", "stars", "After"].forEach((word) => replace(word, `${word}s`)(transform)));
  assert.equal(result, ODD.replace("odd", "odds").replace("stars", "starss").replace("After", "Afters"));
});

test("what Markdown cannot hold yet changes nothing", () => {
  assert.equal(edited(ODD, (transform) => transform.insert(0, paragraph())), ODD);
  assert.equal(edited(ODD, replace("lazily", "lazily ")), ODD);
});

test("a block that is added, removed or moved leaves the others as they were", () => {
  const markdown = "_one_\n\n\n* two\n\n__three__\n";
  assert.equal(edited(markdown, (transform) => transform.insert(transform.doc.content.size, paragraph("four"))), "_one_\n\n\n* two\n\n__three__\n\nfour\n");
  assert.equal(edited(markdown, (transform) => transform.delete(0, transform.doc.child(0).nodeSize)), "* two\n\n__three__\n");
  const moved = edited(markdown, (transform) => {
    const first = transform.doc.child(0);
    transform.insert(transform.doc.content.size, first).delete(0, first.nodeSize);
  });
  assert.equal(moved, "* two\n\n__three__\n\n_one_\n");
});

test("blocks that show nothing survive an edit elsewhere, also when they have just come in", () => {
  const markdown = "One\n\n\u00a0\n\n&nbsp;\n\n[](/anchor)\n\n<!-- note -->\n\nTwo";
  const source = new MarkdownSource(markdown);
  const transform = new Transform(new MarkdownSource("One\n\nTwo").document);
  follow(transform, source.document);
  replace("Two", "Three")(transform);
  assert.equal(source.write(transform.doc), markdown.replace("Two", "Three"));
});

test("new neighbours do not run into each other", () => {
  assert.equal(edited("# Title\nText", (transform) => transform.setBlockType(1, 1, schema.nodes.paragraph)), "Title\n\nText");
  assert.equal(edited("```\nnever closed", (transform) => transform.insert(transform.doc.content.size, paragraph("Text"))), "```\nnever closed\n```\n\nText");
});

test("typed characters stay text", () => {
  for (const typed of ["*a* _b_ `c` [d](e) ~~f~~", "<script>x</script> &amp;", "# no", "1. no", "1) no", "- no", "> no", "a | b \\"]) {
    const written = edited("word", replace("word", typed));
    assert.ok(new MarkdownSource(written).document.child(0).eq(paragraph(typed)), written);
  }
  assert.equal(edited(ODD, replace("Sencha", "a|b")), ODD.replace("Sencha", "a\\|b"));
});

test("after random edits the source reads as what is on screen", () => {
  let seed = 7;
  const random = (below: number) => (seed = (seed * 48_271) % 2_147_483_647) % below;
  for (let round = 0; round < 150; round++) {
    const source = new MarkdownSource(ODD);
    const transform = new Transform(source.document);
    for (let step = 0; step < 3; step++) {
      const texts: { at: number; node: Node }[] = [];
      transform.doc.descendants((node, at, parent) => void (node.isText && node.marks.length === 0 && !parent?.type.spec.code && texts.push({ at, node })));
      const { at, node } = texts[random(texts.length)] ?? assert.fail();
      transform.insert(at + 1 + random(node.nodeSize - 1 || 1), schema.text(["x", "*", "_", "a b", "|", "<i", "\\", "["][random(8)] ?? ""));
    }
    const written = source.write(transform.doc);
    assert.equal(print(...new MarkdownSource(written).document.children), print(...transform.doc.children), `round ${round}`);
  }
});

test("another's edits on both sides of the caret leave it after the same word", () => {
  const transform = new Transform(new MarkdownSource("Intro\n\n- one two three\n\nEnd").document);
  const caret = positionOf(transform.doc, " three");
  const theirs = new MarkdownSource("# New\n\nIntro, longer\n\n- first\n- **one** two 3 and more\n\nEnd\n\nLast").document;
  follow(transform, theirs);
  assert.ok(transform.doc.eq(theirs));
  const { parent, parentOffset } = transform.doc.resolve(transform.mapping.map(caret));
  assert.equal(parent.textContent.slice(0, parentOffset), "one two");
});

test("another's edit leaves a space and a line that the writer has just begun", () => {
  const transform = new Transform(schema.node("doc", null, [paragraph("Old start "), paragraph()]));
  follow(transform, new MarkdownSource("New start").document);
  assert.deepEqual(transform.doc.children.map(({ textContent }) => textContent), ["New start ", ""]);
});

test("any text can follow any other", () => {
  const texts = [ODD, "", "Plain", "---", "- a\n  - b\n\n> c", "```\nx\n```\n\n![i](/x)", "| a |\n|---|\n| b |", ODD.split("\n\n").reverse().join("\n\n")];
  for (const [from, to] of texts.flatMap((one) => texts.map((other) => [one, other] as const))) {
    const [transform, target] = [new Transform(new MarkdownSource(from).document), new MarkdownSource(to).document];
    follow(transform, target);
    assert.deepEqual(transform.doc.toJSON(), target.toJSON());
  }
});
