// Outlines over a surface: what is hovered and selected, where others are, and where their changes have just landed.

import { LayoutTemplate, Lock, Sparkles } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";

import { useStore } from "../../kit/store";
import { useDraftAfterPaint } from "../model/after-paint";
import { colorOf, useCompany } from "../model/company";
import { useEditor } from "../model/editor";
import { iconOf, nameOf } from "../model/naming";
import { classesOf, isLocked, tagOf, type TreeNode } from "../model/nodes";
import { boxesOf } from "./geometry";
import { isClientMode } from "./pointer";
import type { Surface } from "./surface";

/** The height of a label, which goes inside a box that has no room above it. */
const LABEL_PX = 22;
const LINE_PX = 2;
const CUT_PX = 4;
/** For what comes from a template, a component or a loop. */
const SHARED_COLOR = "#13804a";

interface OutlineProps {
  sort: "hovered" | "selected" | "typing" | "other" | "flash";
  color?: string;
  label?: ReactNode;
  preferred?: Element;
}

export function Overlay({ surface, scale, isActive }: { surface: Surface; scale: number; isActive: boolean }) {
  const editor = useEditor();
  const { nodes } = useDraftAfterPaint();
  useStore(surface.moves);
  const typing = useStore(editor.typing);
  const [selection, hovered, flashes, company] = [useStore(editor.selection), useStore(editor.hovered), useStore(editor.flashes), useCompany()];
  const [width, height] = [surface.document.documentElement.clientWidth, surface.window.innerHeight];

  function draw(key: string, box: DOMRect, isRepeat: boolean, { sort, color, label }: OutlineProps) {
    if (box.bottom < 0 || box.top > height) return null;
    // Cut to the view, since a box of a whole long page would be slow to paint. Its sides stay in sight.
    const [left, right] = [Math.max(box.left * scale, LINE_PX), Math.min(box.right * scale, width * scale - LINE_PX)];
    const [top, bottom] = [Math.max(box.top * scale, box.top < 0 ? -CUT_PX : LINE_PX), Math.min(box.bottom * scale, height * scale + CUT_PX)];
    const style = { left, top, width: right - left, height: bottom - top, "--color": color } as CSSProperties;
    return (
      <div key={key} className="outline" data-sort={sort} data-repeat={isRepeat || undefined} style={style}>
        {!isRepeat && label && <span className="outline-label" data-inside={top < LABEL_PX || undefined}>{label}</span>}
      </div>
    );
  }

  function outline(key: string, id: string, props: OutlineProps) {
    const node = nodes.get(id);
    const boxes = node && (node.kind !== "root" || props.sort === "selected") ? boxesOf(surface, nodes, node, props.preferred) : [];
    return boxes.map((box, index) => draw(`${key} ${id} ${index}`, box, index > 0, props));
  }

  const isHoveredHere = hovered?.element ? hovered.element.ownerDocument === surface.document : isActive;
  const pointed = hovered?.id && !selection.includes(hovered.id) ? nodes.get(hovered.id) : undefined;
  const shared = !hovered?.id && isHoveredHere ? hovered?.element : undefined;
  const colorFor = (node?: TreeNode) => (node && tagOf(node) === "template" ? SHARED_COLOR : undefined);
  return (
    <div className="overlay" aria-hidden>
      {flashes.flatMap(({ seq, actor, nodeIds }) => nodeIds.map((id) => outline(`flash ${seq}`, id, { sort: "flash", color: colorOf(actor) })))}
      {company.flatMap(({ actor, nodeIds }) => {
        const name = isActive && <>{actor.kind !== "user" && <Sparkles />}{actor.name}</>;
        return nodeIds.slice(0, 6).map((id, index) => outline(`other ${actor.id}`, id, { sort: "other", color: colorOf(actor), label: index === 0 && name }));
      })}
      {shared && draw("shared", shared.getBoundingClientRect(), false, { sort: "hovered", color: SHARED_COLOR, label: <><LayoutTemplate />Template</> })}
      {pointed && outline("hovered", pointed.id, {
        sort: "hovered",
        color: colorFor(pointed),
        preferred: hovered?.element,
        label: isHoveredHere && <Name node={pointed} plain={isClientMode(editor)} />,
      })}
      {selection.map((id) => outline("selected", id, { sort: id === typing?.id ? "typing" : "selected", color: colorFor(nodes.get(id)), preferred: editor.clicked }))}
    </div>
  );
}

export function Name({ node, plain }: { node: TreeNode; plain?: boolean }) {
  const Icon = isLocked(node) ? Lock : iconOf(node);
  const [firstClass] = plain ? [] : classesOf(node);
  return <><Icon aria-hidden />{nameOf(node)}{firstClass && <span className="name-class">.{firstClass}</span>}</>;
}
