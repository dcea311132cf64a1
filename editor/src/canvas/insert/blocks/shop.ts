// The shop's blocks: loops and forms over the collection that holds the products.

import { LayoutGrid, PackageOpen, ShoppingBag, ShoppingCart } from "lucide-react";

import type { Block } from "../catalogue";
import { BUTTON_CSS } from "../markup";

/** The usual slug of the products. `withProducts` puts the site's own in its place. */
const EACH = `each="products"`;

const BUY_CSS = `.ui-buy { display: flex; flex-wrap: wrap; gap: 0.5rem; margin: 0; }
.ui-buy :is(select, input) { box-sizing: border-box; min-height: 2.75rem; padding: 0 0.7em; border: 1px solid color-mix(in srgb, currentColor 35%, transparent); border-radius: 0.6em; background: var(--background, Field); color: var(--foreground, FieldText); font: inherit; }
.ui-buy select { flex: 1 0 100%; max-width: 100%; }
.ui-buy input { width: 4.5rem; }
.ui-buy button { font: inherit; font-weight: 600; cursor: pointer; }`;

const PRODUCTS_CSS = `.ui-products { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(15rem, 100%), 1fr)); gap: 2.5rem 1.5rem; }
.ui-products article { display: grid; align-content: start; gap: 0.5rem; }
.ui-products img { width: 100%; height: auto; aspect-ratio: 1; border-radius: 1rem; object-fit: cover; }
.ui-products :is(h3, p) { margin: 0; }
.ui-products h3 a { color: inherit; text-decoration: none; }`;

const PRODUCT_CSS = `.ui-product { box-sizing: border-box; display: grid; grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); align-items: start; gap: 2rem 3.5rem; max-width: 72rem; margin-inline: auto; padding: 3rem 1.5rem; }
.ui-product > div { display: grid; gap: 1.25rem; }
.ui-product > img { width: 100%; height: auto; border-radius: 1.25rem; }
.ui-product :is(h1, .ui-product-price) { margin: 0; }
.ui-product-price { font-size: 1.4rem; }`;

const IMAGE = `<template if="entry.image"><img src="{{ entry.image.url }}" alt="{{ entry.image.alt }}"></template>`;
const VARIANTS = `<template if="entry.variants"><select name="variant" aria-label="Variant" required><template each="entry.variants"><option value="{{ item.id }}" disabled="{{ item.soldOut }}">{{ item.name }}<template if="item.price"> · {{ item.price | money }}</template></option></template></select></template>`;
const BUY = `<template if="entry.soldOut"><p><strong>Sold out</strong></p></template><template else><form class="ui-buy" method="post" action="/_shop/add"><input type="hidden" name="product" value="{{ entry.id }}">${VARIANTS}<input type="number" name="quantity" value="1" min="1" aria-label="Quantity" required><button class="ui-button">Add to cart</button></form></template>`;

const GROUP = "Shop";

export default [
  {
    group: GROUP,
    name: "Product grid",
    icon: LayoutGrid,
    html: `<div class="ui-products"><template ${EACH} sort="title" limit="24"><article>${IMAGE}<h3><a href="{{ entry.url }}">{{ entry.title }}</a></h3><p>{{ entry.price | money }}</p>${BUY}</article></template></div>`,
    css: [PRODUCTS_CSS, BUY_CSS, BUTTON_CSS],
  },
  {
    group: GROUP,
    name: "Product details",
    needsEntry: true,
    icon: PackageOpen,
    html: `<article class="ui-product">${IMAGE}<div><h1>{{ entry.title }}</h1><p class="ui-product-price">{{ entry.price | money }}</p>${BUY}<div>{{ entry.description }}</div></div></article>`,
    css: [PRODUCT_CSS, BUY_CSS, BUTTON_CSS],
  },
  { group: GROUP, name: "Add to cart", needsEntry: true, icon: ShoppingBag, html: `<div>${BUY}</div>`, css: [BUY_CSS, BUTTON_CSS] },
  { group: GROUP, name: "Cart link", icon: ShoppingCart, html: `<a href="/_shop/cart">Cart</a>` },
] satisfies Block[];

/** The blocks for a site whose products have this slug. One that sells nothing gets none of the shop's. */
export function withProducts(blocks: Block[], slug: string | undefined): Block[] {
  return blocks.flatMap((block) => (block.group !== GROUP ? [block] : slug ? [{ ...block, html: block.html.replace(EACH, `each="${slug}"`) }] : []));
}
