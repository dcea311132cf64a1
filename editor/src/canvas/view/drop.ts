// Where on the canvas a dragged thing would land.

import type { Editor } from "../model/editor";
import { lineage, type Nodes, tagOf, type TreeNode } from "../model/nodes";
import { fits, holdsSections, isContainer, type Place, placeBeside } from "../model/places";
import type { Cargo, Drop, DropZone } from "./drag";
import { elementAt, type Hit, hitOf } from "./geometry";
import type { Point, Surface } from "./surface";

/** This near a container's edge, on the screen, means beside it rather than in it. */
const EDGE_PX = 8;

export function canvasDrop(editor: Editor, surface: Surface): DropZone {
  return {
    box: () => surface.frame.getBoundingClientRect(),
    scrollBy: (top) => surface.window.scrollBy({ top: top / surface.scale, behavior: "instant" }),
    dropAt(cargo, outer) {
      const [at, root] = [surface.toInner(outer), editor.draft.get().draft?.root];
      const drop = at && root && dropAt(surface, editor.nodes, root, cargo, at);
      return drop && { place: drop.place, line: onScreen(surface, drop.line), holder: onScreen(surface, drop.holder) };
    },
  };
}

function dropAt(surface: Surface, nodes: Nodes, root: TreeNode, cargo: Cargo, at: Point): Drop | undefined {
  const takes = (place: Place) => fits(nodes, place, cargo.tag, cargo.nodeId) && (!cargo.isSection || holdsSections(place.parent));
  const beside = ({ node, element }: Hit): Drop | undefined => {
    const box = element.getBoundingClientRect();
    const across = flowsAcross(surface, element);
    const isFirstHalf = across ? at.x < box.left + box.width / 2 : at.y < box.top + box.height / 2;
    const isReversed = across && surface.window.getComputedStyle(element).direction === "rtl";
    const place = placeBeside(nodes, node, isFirstHalf === isReversed ? "after" : "before");
    const line = across ? new DOMRect(isFirstHalf ? box.left : box.right, box.top, 0, box.height) : new DOMRect(box.left, isFirstHalf ? box.top : box.bottom, box.width, 0);
    return place && takes(place) ? { place, line, holder: element.parentElement?.getBoundingClientRect() } : undefined;
  };
  const inside = (node: TreeNode, children: Element[], holder: DOMRect): Drop | undefined => {
    const isChild = (hit?: Hit): hit is Hit => !!hit && hit.node !== node && lineage(nodes, hit.node).includes(node);
    const nearest = nearestTo(at, children.map((child) => hitOf(nodes, child)).filter(isChild));
    return nearest ? beside(nearest) : takes({ parent: node }) ? { place: { parent: node }, holder } : undefined;
  };

  for (let hit = hitOf(nodes, elementAt(surface, at)); hit && hit.node !== root; hit = hitOf(nodes, hit.element.parentElement)) {
    const { node, element } = hit;
    const box = element.getBoundingClientRect();
    const edge = Math.min(EDGE_PX / surface.scale, box.height / 4);
    const isDeep = Math.min(at.y - box.top, box.bottom - at.y) > edge;
    const opens = isDeep && tagOf(node) !== "template" && isContainer(nodes, node) && takes({ parent: node });
    const drop = opens ? inside(node, [...element.children], box) : beside(hit);
    if (drop) return drop;
  }
  // A page's own elements may be anywhere inside its layout.
  const first = root.children.map((id) => nodes.get(id)).find((node) => node?.kind === "element");
  const holder = (first && surface.find(first.id)?.parentElement) ?? surface.document.body;
  return inside(root, [...holder.children], holder.getBoundingClientRect());
}

function nearestTo({ x, y }: Point, hits: Hit[]): Hit | undefined {
  let [nearest, least]: [Hit | undefined, number] = [undefined, Infinity];
  for (const hit of hits) {
    const { left, top, right, bottom, width, height } = hit.element.getBoundingClientRect();
    const distance = Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
    if (distance < least && width + height > 0) [nearest, least] = [hit, distance];
  }
  return nearest;
}

/** Whether an element and its neighbours stand side by side. */
function flowsAcross({ window }: Surface, element: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  const neighbours = [element.previousElementSibling, element.nextElementSibling].flatMap((other) => other?.getBoundingClientRect() ?? []);
  return neighbours.some((other) => other.height > 0 && other.top < bottom - 1 && other.bottom > top + 1) || window.getComputedStyle(element).display === "inline";
}

/** Cut to the frame, so that nothing is drawn over the panels. */
function onScreen(surface: Surface, box?: DOMRect): DOMRect | undefined {
  if (!box) return undefined;
  const { innerWidth, innerHeight } = surface.window;
  const corner = (x: number, y: number) => surface.toOuter({ x: Math.min(Math.max(x, 0), innerWidth), y: Math.min(Math.max(y, 0), innerHeight) });
  const [from, to] = [corner(box.left, box.top), corner(box.right, box.bottom)];
  return new DOMRect(from.x, from.y, to.x - from.x, to.y - from.y);
}
