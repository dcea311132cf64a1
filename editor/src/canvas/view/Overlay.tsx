// Outlines over a surface: what is hovered and selected, where others are, and where their changes have just landed.

import { Lock, Sparkles } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";

import { useStore } from "../../kit/store";
import { colorOf, useCompany } from "../model/company";
import { useDraft, useEditor } from "../model/editor";
import { iconOf, nameOf } from "../model/naming";
import { classesOf, isLocked, type TreeNode } from "../model/nodes";
import { boxesOf } from "./geometry";
import { isClientMode } from "./pointer";
import type { Surface } from "./surface";

/** The height of a label, which goes inside a box that has no room above it. */
const LABEL_PX = 22;

interface OutlineProps {
  sort: "hovered" | "selected" | "other" | "flash";
  color?: string;
  label?: ReactNode;
  preferred?: Element;
}

export function Overlay({ surface, scale, isActive }: { surface: Surface; scale: number; isActive: boolean }) {
  const editor = useEditor();
  const { nodes } = useDraft();
  useStore(surface.moves);
  const [selection, hovered, flashes, company] = [useStore(editor.selection), useStore(editor.hovered), useStore(editor.flashes), useCompany()];
  const [width, height] = [surface.document.documentElement.clientWidth, surface.window.innerHeight];

  function outline(key: string, id: string, { sort, color, label, preferred }: OutlineProps) {
    const node = nodes.get(id);
    const boxes = node && (node.kind !== "root" || sort === "selected") ? boxesOf(surface, nodes, node, preferred) : [];
    return boxes.map((box, index) => {
      if (box.bottom < 0 || box.top > height) return null;
      // Cut to the view, since a box of a whole long page would be slow to paint.
      const [left, top] = [Math.max(box.left, -4), Math.max(box.top, -4)];
      const size = { width: (Math.min(box.right, width + 4) - left) * scale, height: (Math.min(box.bottom, height + 4) - top) * scale };
      const style = { translate: `${left * scale}px ${top * scale}px`, ...size, "--color": color } as CSSProperties;
      return (
        <div key={`${key} ${id} ${index}`} className="outline" data-sort={sort} data-repeat={index > 0 || undefined} style={style}>
          {index === 0 && label && <span className="outline-label" data-inside={top * scale < LABEL_PX || undefined}>{label}</span>}
        </div>
      );
    });
  }

  const isHoveredHere = hovered?.element ? hovered.element.ownerDocument === surface.document : isActive;
  const pointed = hovered && !selection.includes(hovered.id) ? nodes.get(hovered.id) : undefined;
  return (
    <div className="overlay" aria-hidden>
      {flashes.flatMap(({ seq, actor, nodeIds }) => nodeIds.map((id) => outline(`flash ${seq}`, id, { sort: "flash", color: colorOf(actor) })))}
      {company.flatMap(({ actor, nodeIds }) => {
        const name = <>{actor.kind !== "user" && <Sparkles />}{actor.name}</>;
        return nodeIds.slice(0, 6).map((id, index) => outline(`other ${actor.id}`, id, { sort: "other", color: colorOf(actor), label: index === 0 && name }));
      })}
      {pointed && outline("hovered", pointed.id, { sort: "hovered", preferred: hovered?.element, label: isHoveredHere && <Name node={pointed} plain={isClientMode(editor)} /> })}
      {selection.map((id) => outline("selected", id, { sort: "selected", preferred: editor.clicked }))}
    </div>
  );
}

export function Name({ node, plain }: { node: TreeNode; plain?: boolean }) {
  const Icon = isLocked(node) ? Lock : iconOf(node);
  const [firstClass] = plain ? [] : classesOf(node);
  return <><Icon aria-hidden />{nameOf(node)}{firstClass && <span className="name-class">.{firstClass}</span>}</>;
}
