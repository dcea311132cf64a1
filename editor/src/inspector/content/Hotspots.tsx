// Places an image's hotspots, on a small copy of it. The selected one's card shows on the canvas, to be edited there.

import { Plus, Trash2 } from "lucide-react";
import { type KeyboardEvent, type MouseEvent, useEffect, useRef, useState } from "react";

import { attributeOf, classesOf, elementsIn, lineage, type Nodes, tagOf, type TreeNode, useDraft, useEditor } from "../../canvas";
import { FIGURE_CLASS, hotspot, HOTSPOT_CLASS, type Position, positionIn, withPosition } from "../../canvas/insert/hotspot";
import { byUid } from "../../canvas/view/rendering";
import { Button, IconButton } from "../../kit";
import { useStore } from "../../kit/store";
import { Section } from "../controls/Section";
import { AttributeField, setAttributes } from "./fields";

const ARROWS: Record<string, Position> = { ArrowLeft: { x: -1, y: 0 }, ArrowRight: { x: 1, y: 0 }, ArrowUp: { x: 0, y: -1 }, ArrowDown: { x: 0, y: 1 } };
/** A press that moves fewer pixels than this only selects. */
const DRAG_FROM = 3;

const percent = (value: number) => Math.round(Math.min(100, Math.max(0, value)) * 10) / 10;
const around = (nodes: Nodes, node: TreeNode, name: string) => lineage(nodes, node).find((above) => classesOf(above).includes(name));

export function Hotspots({ node }: { node: TreeNode }) {
  const { nodes } = useDraft();
  const figure = around(nodes, node, FIGURE_CLASS);
  return figure && <Board key={figure.id} figure={figure} current={around(nodes, node, HOTSPOT_CLASS)} />;
}

function Board({ figure, current }: { figure: TreeNode; current?: TreeNode }) {
  const editor = useEditor();
  const { nodes } = useDraft();
  useStore(editor.rendering.state);
  const surfaces = useStore(editor.surfaces);
  const [board, press] = [useRef<HTMLDivElement>(null), useRef<{ x: number; y: number; isDrag: boolean }>(undefined)];
  const [moved, setMoved] = useState<Position & { id: string }>();
  const spots = elementsIn(nodes, figure).filter((child) => classesOf(child).includes(HOTSPOT_CLASS));
  const summaryOf = (spot: TreeNode) => elementsIn(nodes, spot).find((child) => tagOf(child) === "summary");
  const positionOf = (spot: TreeNode) => (moved?.id === spot.id ? moved : positionIn(attributeOf(spot, "style")));
  const [arranges, summary] = [editor.can("site.structure.edit"), current && summaryOf(current)];

  const preview = moved ? `${byUid(moved.id)} { --x: ${moved.x} !important; --y: ${moved.y} !important; }` : "";
  useEffect(() => {
    surfaces.forEach((surface) => surface.override("hotspots", preview));
    return () => surfaces.forEach((surface) => surface.override("hotspots", ""));
  }, [surfaces, preview]);

  function pointed({ clientX, clientY }: MouseEvent): Position {
    const { left, top, width, height } = board.current?.getBoundingClientRect() ?? new DOMRect(0, 0, 1, 1);
    return { x: percent(((clientX - left) / width) * 100), y: percent(((clientY - top) / height) * 100) };
  }

  async function add(position: Position) {
    const added = await editor.run("site_insert_html", { parentId: figure.id, html: hotspot(position, `Point ${spots.length + 1}`) });
    if (added) editor.select(added.nodeIds);
  }

  async function save(spot: TreeNode) {
    if (moved?.id !== spot.id) return;
    await setAttributes(editor, spot, { style: withPosition(attributeOf(spot, "style"), moved) });
    setMoved((now) => (now === moved ? undefined : now));
  }

  function drag(spot: TreeNode, event: MouseEvent) {
    const from = press.current;
    if (from && (from.isDrag ||= Math.hypot(event.clientX - from.x, event.clientY - from.y) >= DRAG_FROM)) setMoved({ id: spot.id, ...pointed(event) });
  }

  function nudge(spot: TreeNode, event: KeyboardEvent) {
    const [arrow, { x, y }, step] = [ARROWS[event.key], positionOf(spot), event.shiftKey ? 10 : 1];
    if (!arrow) return;
    event.preventDefault();
    setMoved({ id: spot.id, x: percent(x + arrow.x * step), y: percent(y + arrow.y * step) });
  }

  async function remove({ id }: TreeNode) {
    if (await editor.run("site_delete_node", { nodeId: id })) editor.select([figure.id]);
  }

  const moves = (spot: TreeNode) => editor.can("site.style.edit") && {
    onPointerMove: (event: MouseEvent) => drag(spot, event),
    onKeyDown: (event: KeyboardEvent) => nudge(spot, event),
    onKeyUp: ({ key }: KeyboardEvent) => key in ARROWS && void save(spot),
  };
  const aside = arranges && (
    <>
      {current && <IconButton size="sm" icon={Trash2} label="Remove this hotspot" onClick={() => void remove(current)} />}
      <Button size="sm" variant="ghost" icon={Plus} aria-label="Add a hotspot" onClick={() => void add({ x: 50, y: 50 })}>Add</Button>
    </>
  );
  return (
    <Section title="Hotspots" aside={aside}>
      <div ref={board} className="hotspot-board" data-adds={arranges || undefined}>
        <img src={editor.surface?.find(figure.id)?.querySelector("img")?.src} alt="" draggable={false} onClick={(event) => arranges && void add(pointed(event))} />
        {spots.map((spot, index) => (
          <button
            key={spot.id}
            type="button"
            aria-label={`Hotspot ${index + 1}`}
            aria-pressed={spot.id === current?.id}
            style={{ left: `${positionOf(spot).x}%`, top: `${positionOf(spot).y}%` }}
            onClick={() => editor.select([spot.id])}
            onPointerDown={({ currentTarget, pointerId, clientX, clientY }) => {
              currentTarget.setPointerCapture(pointerId);
              press.current = { x: clientX, y: clientY, isDrag: false };
            }}
            onLostPointerCapture={() => {
              if (press.current?.isDrag) void save(spot);
              press.current = undefined;
            }}
            {...moves(spot)}
          >
            {index + 1}
          </button>
        ))}
      </div>
      <p className="faint small">{arranges ? "Click the picture to add a point. Drag one, or move it with the arrow keys." : "Choose a point to show its card on the page."}</p>
      {summary && arranges && <AttributeField key={summary.id} node={summary} name="aria-label" label="Name" placeholder="For screen readers" />}
    </Section>
  );
}
