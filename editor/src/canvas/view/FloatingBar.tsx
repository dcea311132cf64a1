// The bar at the selection: its name and the commonest actions, or while typing the formatting.

import { Ellipsis, GripVertical } from "lucide-react";
import { memo, useLayoutEffect, useRef, useSyncExternalStore } from "react";

import { Button, IconButton, Menu } from "../../kit";
import { createStore, useStore } from "../../kit/store";
import { ActionItems } from "../ActionMenu";
import { type Action, actionsOf, perform } from "../model/actions";
import { useSelectedAfterPaint } from "../model/after-paint";
import { type Editor, useEditor } from "../model/editor";
import type { TreeNode } from "../model/nodes";
import { ImageForm, LinkForm } from "../text/forms";
import { TextTools } from "../text/TextTools";
import { watchDrag } from "./drag";
import { boxesOf } from "./geometry";
import { Name } from "./Overlay";
import { cargoOf, isClientMode } from "./pointer";
import type { Surface } from "./surface";

const QUICK = ["type", "image", "link", "parent", "duplicate", "delete"];
const GAP = 8;
const STILL = createStore(0);

export function FloatingBar() {
  const editor = useEditor();
  const selected = useSelectedAfterPaint();
  const [node] = selected;
  const [typing, form] = [useStore(editor.typing), useStore(editor.form)];
  const isDragging = useSyncExternalStore(editor.drag.subscribe, () => !!editor.drag.get());
  useStore(editor.surfaces);
  useStore(editor.breakpoint);
  useStore(editor.zoom);
  useStore(editor.fit);
  const { surface } = editor;
  const bar = useRef<HTMLDivElement>(null);

  // Placed by hand, so that scrolling and typing draw none of its buttons again.
  useLayoutEffect(() => {
    const place = () => bar.current && surface && node && placeBar(editor, surface, node, bar.current);
    place();
    const stop = (surface?.moves ?? STILL).subscribe(place);
    editor.stage?.addEventListener("scroll", place);
    return () => {
      stop();
      editor.stage?.removeEventListener("scroll", place);
    };
  });

  if (!node || node.kind === "root" || !surface) return null;
  return (
    <div ref={bar} className="floating-bar" role="toolbar" aria-label={typing ? "Text" : "Selection"} data-keeps-typing data-away={isDragging || undefined}>
      {form === "link" && <LinkForm key={node.id} node={node} />}
      {form === "image" && <ImageForm key={node.id} node={node} />}
      {!form && (typing ? <TextTools typing={typing} /> : <Actions node={node} count={selected.length} />)}
    </div>
  );
}

function Actions({ node, count }: { node: TreeNode; count: number }) {
  const editor = useEditor();
  const [actions, cargo] = [actionsOf(editor), count === 1 ? cargoOf(editor, node) : undefined];
  const quick = QUICK.flatMap((id) => actions.find((action) => action.id === id) ?? []);
  return (
    <>
      <span className="floating-name" data-draggable={!!cargo || undefined} onPointerDown={(event) => cargo && watchDrag(editor, event.nativeEvent, cargo)}>
        {cargo && <GripVertical aria-hidden className="grip" />}
        {count > 1 ? `${count} elements` : <Name node={node} plain={isClientMode(editor)} />}
      </span>
      {quick.map(({ id, label, icon, shortcut }) => <QuickAction key={id} id={id} label={label} icon={icon} shortcut={shortcut} />)}
      {editor.can("site.structure.edit") && MORE}
    </>
  );
}

// These are the same for most selections, so a new one does not draw them again.
const QuickAction = memo(function QuickAction({ id, ...look }: Omit<Action, "group" | "run">) {
  const editor = useEditor();
  return <IconButton size="sm" side="top" {...look} onClick={() => { editor.focusCanvas(); perform(editor, id); }} />;
});
const MORE = <Menu align="start" trigger={<Button className="icon-button" variant="ghost" size="sm" icon={Ellipsis} aria-label="More actions" />}><ActionItems /></Menu>;

/** Above the element, or beneath it or inside where there is no room, and gone when the element is out of view. */
function placeBar(editor: Editor, surface: Surface, node: TreeNode, bar: HTMLElement) {
  const [box] = boxesOf(surface, editor.nodes, node, editor.typing.get()?.element ?? editor.clicked);
  const room = bar.parentElement?.getBoundingClientRect();
  const isSeen = box && room && box.bottom > 0 && box.top < surface.window.innerHeight;
  bar.style.visibility = isSeen ? "" : "hidden";
  if (!isSeen) return;
  const [from, to] = [surface.toOuter({ x: box.left, y: box.top }), surface.toOuter({ x: box.right, y: box.bottom })];
  const [above, beneath] = [from.y - room.top - bar.offsetHeight - GAP, to.y - room.top + GAP];
  const top = above >= 0 ? above : beneath < room.height / 2 ? beneath : GAP;
  const left = Math.max(GAP, Math.min(from.x - room.left, room.width - bar.offsetWidth - GAP));
  bar.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
}
