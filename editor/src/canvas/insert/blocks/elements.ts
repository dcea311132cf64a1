// Single elements.

import { ChevronsDownUp, Code, Columns3, Heading, Image, Link, List, Minus, MousePointerClick, PanelTop, Pilcrow, Quote, Square, SquareMenu, Table } from "lucide-react";

import type { Block } from "../catalogue";
import { BUTTON_CSS, CARD_CSS, GRID_CSS, PLACEHOLDER_IMAGE, SECTION_CSS } from "../markup";

export default [
  { group: "Layout", name: "Section", icon: PanelTop, html: `<section class="ui-section"></section>`, css: [SECTION_CSS] },
  { group: "Layout", name: "Block", icon: Square, html: "<div></div>" },
  { group: "Layout", name: "Columns", icon: Columns3, html: `<div class="ui-grid"><div></div><div></div><div></div></div>`, css: [GRID_CSS] },
  { group: "Layout", name: "Card", icon: SquareMenu, html: `<div class="ui-card"><h3>Card title</h3><p>A line or two about it.</p></div>`, css: [CARD_CSS] },
  { group: "Layout", name: "Accordion", icon: ChevronsDownUp, html: "<details open><summary>A question</summary><p>Its answer.</p></details>" },
  { group: "Layout", name: "Divider", icon: Minus, html: "<hr>" },
  { group: "Content", name: "Heading", icon: Heading, html: "<h2>Heading</h2>" },
  { group: "Content", name: "Paragraph", icon: Pilcrow, html: "<p>Double-click to write something here.</p>" },
  { group: "Content", name: "Link", icon: Link, html: `<a href="/">Link</a>` },
  { group: "Content", name: "Button", icon: MousePointerClick, html: `<a class="ui-button" href="/">Button</a>`, css: [BUTTON_CSS] },
  { group: "Content", name: "Image", icon: Image, html: `<img src="${PLACEHOLDER_IMAGE}" alt="" width="400" height="300">` },
  { group: "Content", name: "List", icon: List, html: "<ul><li>First</li><li>Second</li><li>Third</li></ul>" },
  { group: "Content", name: "Quote", icon: Quote, html: "<blockquote><p>Something worth repeating.</p></blockquote>" },
  {
    group: "Content",
    name: "Table",
    icon: Table,
    html: "<table><thead><tr><th>Day</th><th>Hours</th></tr></thead><tbody><tr><td>Weekdays</td><td>9 to 5</td></tr><tr><td>Saturday</td><td>10 to 2</td></tr></tbody></table>",
  },
  { group: "Content", name: "Code", icon: Code, html: "<pre><code>echo hello</code></pre>" },
] satisfies Block[];
