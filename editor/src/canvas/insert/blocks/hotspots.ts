// An image with points that open a card.

import { MapPinPlus } from "lucide-react";

import type { Block } from "../catalogue";
import { FIGURE_CLASS, hotspot } from "../hotspot";
import { PLACEHOLDER_IMAGE } from "../markup";

// A card shifts left by as much of its own width as its point is across the image, so it never leaves either side.
// `--above` is 1 in the lower half, where a card opens upwards.
const CSS = `.ui-hotspots { position: relative; width: 100%; margin: 0; container-type: inline-size; }
.ui-hotspots > img { display: block; width: 100%; height: auto; border-radius: var(--radius, 1rem); }
.ui-hotspot { --above: clamp(0, (var(--y, 50) - 50) * 1000, 1); position: absolute; top: clamp(1.375rem, var(--y, 50) * 1%, 100% - 1.375rem); left: clamp(1.375rem, var(--x, 50) * 1%, 100% - 1.375rem); margin: -1.375rem; }
.ui-hotspot > summary { display: grid; place-items: center; width: 2.75rem; height: 2.75rem; border-radius: 50%; background: rgb(255 255 255 / 0.35); list-style: none; cursor: pointer; }
.ui-hotspot > summary::-webkit-details-marker { display: none; }
.ui-hotspot > summary::before { content: ""; width: 1.75rem; height: 1.75rem; border-radius: 50%; background: linear-gradient(currentColor 0 0) center / 0.75rem 2px no-repeat, linear-gradient(currentColor 0 0) center / 2px 0.75rem no-repeat, var(--primary, #3f51d9); color: var(--on-primary, #fff); box-shadow: 0 0 0 2px #fff, 0 2px 8px rgb(0 0 0 / 0.45); transition: rotate 0.15s; }
.ui-hotspot > summary:hover { background: rgb(255 255 255 / 0.6); }
.ui-hotspot > summary:focus-visible { outline: 2px solid #000; outline-offset: 0; box-shadow: 0 0 0 4px #fff; }
.ui-hotspot[open] > summary::before { rotate: 45deg; }
.ui-hotspot-card { position: absolute; z-index: 1; top: 50%; left: 50%; box-sizing: border-box; width: min(17rem, 100cqw - 2.75rem); padding: 0.85rem 1rem; border-radius: calc(var(--radius, 1rem) * 0.75); background: var(--background, #fff); color: var(--foreground, #1b1b20); box-shadow: 0 0.5rem 2rem rgb(0 0 0 / 0.25); font-size: 0.95rem; line-height: 1.45; text-align: start; translate: calc(var(--x, 50) * -1%) calc(1.75rem - var(--above) * (100% + 3.5rem)); }
.ui-hotspot-card p { margin: 0.25rem 0 0; }`;

export default [
  {
    group: "Content",
    name: "Hotspots",
    icon: MapPinPlus,
    html: `<figure class="${FIGURE_CLASS}"><img src="${PLACEHOLDER_IMAGE}" alt="" width="1200" height="900">${hotspot({ x: 31, y: 42 }, "Point 1")}${hotspot({ x: 69, y: 60 }, "Point 2")}</figure>`,
    css: [CSS],
  },
] satisfies Block[];
