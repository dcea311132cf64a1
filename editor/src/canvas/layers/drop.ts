// Where in the layers tree a dragged thing would land.

import { elementsIn, lineage, type Nodes } from "../model/nodes";
import { fits, isContainer, type Place, placeBeside } from "../model/places";
import type { Cargo, Drop, DropZone } from "../view/drag";
import { covers } from "../view/geometry";
import type { Point } from "../view/surface";
import type { Row } from "./rows";

export const ROW_PX = 28;
const INDENT_PX = 12;
const DEEPEST = 12;

export const indentOf = (depth: number) => 6 + Math.min(depth, DEEPEST) * INDENT_PX;

export function layersDrop(list: HTMLElement, nodes: Nodes, rows: Row[]): DropZone {
  function dropAt(cargo: Cargo, at: Point): Drop | undefined {
    const box = list.getBoundingClientRect();
    if (!covers(box, at)) return undefined;
    const offset = Math.min((at.y - box.top + list.scrollTop) / ROW_PX, rows.length - 0.01);
    const [index, within] = [Math.floor(offset), offset % 1];
    const row = rows[index];
    if (!row) return undefined;
    const { node, depth, isOpen } = row;
    const top = box.top - list.scrollTop + index * ROW_PX;
    const line = (place: Place | undefined, y: number, level: number) => place && { place, line: new DOMRect(box.left + indentOf(level) + 16, y, box.width - indentOf(level) - 24, 0) };

    const inside = isContainer(nodes, node) ? { place: { parent: node }, holder: new DOMRect(box.left + 4, top, box.width - 8, ROW_PX) } : undefined;
    const before = line(placeBeside(nodes, node, "before"), top, depth);
    // Beneath the last row of a group, moving left leaves the group.
    const closed = Math.max(0, Math.min(depth - (rows[index + 1]?.depth ?? 1), Math.floor((box.left + indentOf(depth) + 16 - at.x) / INDENT_PX)));
    const after = isOpen
      ? line({ parent: node, before: elementsIn(nodes, node)[0] }, top + ROW_PX, depth + 1)
      : line(placeBeside(nodes, lineage(nodes, node)[closed] ?? node, "after"), top + ROW_PX, depth - closed);
    const beside = within < 0.5 ? before : after;
    const choices = within > 0.25 && within < 0.75 ? [inside, beside] : [beside, inside];
    return choices.find((drop) => drop && fits(nodes, drop.place, cargo.tag, cargo.nodeId));
  }
  return { dropAt, box: () => list.getBoundingClientRect(), scrollBy: (top) => list.scrollBy({ top }) };
}
