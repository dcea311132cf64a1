import assert from "node:assert/strict";
import { test } from "node:test";

import { EditorState } from "prosemirror-state";

import { schema } from "../src/content/markdown/schema";
import { setLink } from "../src/content/prose/commands";

function linkFor(typed: string): unknown {
  let state = EditorState.create({ schema });
  setLink(typed)(state, (tr) => (state = state.apply(tr)));
  return state.doc.firstChild?.firstChild?.marks[0]?.attrs.href;
}

test("a typed address leads where its writer meant", () => {
  const meant = {
    "menu.pdf": "menu.pdf",
    "about.html": "about.html",
    "/tea list": "/tea%20list",
    "example.com/menu": "https://example.com/menu",
    "example.com?day=monday": "https://example.com?day=monday",
    "http://example.com": "http://example.com",
    " hello@example.com ": "mailto:hello@example.com",
    "tel:+15550100": "tel:+15550100",
  };
  for (const [typed, address] of Object.entries(meant)) assert.equal(linkFor(typed), address);
});
