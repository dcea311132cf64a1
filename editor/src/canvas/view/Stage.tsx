// The room in which the page is shown, at one breakpoint or at all side by side.

import { LayoutTemplate, Plus } from "lucide-react";
import { useCallback, useEffect, useLayoutEffect, useState, useSyncExternalStore } from "react";

import { Button, Empty, Failed, messageOf, Notice, Spinner } from "../../kit";
import { useStore } from "../../kit/store";
import { ApiError } from "../../data";
import { useWidth } from "../../kit/width";
import { ActionMenu } from "../ActionMenu";
import { useDraftAfterPaint } from "../model/after-paint";
import { type Breakpoint, useEditor } from "../model/editor";
import { isElement, isWords } from "../model/nodes";
import { FloatingBar } from "./FloatingBar";
import { stageKeys } from "./keys";
import { Overlay } from "./Overlay";
import { PageFrame } from "./PageFrame";
import { followPointer } from "./pointer";
import type { Surface } from "./surface";

const MARGIN = 20;
const GAP = 24;
const DEVICES = 3;

export function Stage({ breakpoints }: { breakpoints: Breakpoint[] }) {
  const editor = useEditor();
  const [chosen, sideBySide, zoom] = [useStore(editor.breakpoint), useStore(editor.sideBySide), useStore(editor.zoom)];
  const { state } = editor.rendering;
  const isRendered = useSyncExternalStore(state.subscribe, () => state.get().seq !== undefined);
  const error = useSyncExternalStore(state.subscribe, () => state.get().error);
  const [measured, room] = useWidth();

  const shown = sideBySide && breakpoints.length > 0 ? breakpoints.filter(({ id }, index) => index < DEVICES || id === chosen.id) : [chosen];
  const total = shown.reduce((sum, { width }) => sum + width, 0);
  const fit = Math.max(0.1, Math.min(1, (room - 2 * MARGIN - GAP * (shown.length - 1)) / total));
  useLayoutEffect(() => editor.fit.set(fit), [editor, fit]);

  const attach = useCallback((stage: HTMLDivElement | null) => {
    editor.stage = stage;
    const pinch = (event: WheelEvent) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const now = editor.zoom.get();
      editor.zoom.set(Math.min(3, Math.max(0.1, (now === "fit" ? editor.fit.get() : now) * 1.01 ** -Math.max(-12, Math.min(12, event.deltaY)))));
    };
    stage?.addEventListener("wheel", pinch, { passive: false });
    return () => stage?.removeEventListener("wheel", pinch);
  }, [editor]);

  const stage = (
    <div
      ref={attach}
      className="stage"
      style={{ paddingInline: MARGIN, gap: GAP }}
      role="application"
      aria-label="Canvas"
      aria-description="Arrow keys move the selection. Enter edits text. Ctrl+K lists every command."
      tabIndex={0}
      onKeyDown={(event) => event.target === event.currentTarget && stageKeys(editor, event.nativeEvent)}
      onPointerDown={(event) => event.target === event.currentTarget && editor.select([])}
    >
      {isRendered && room > 0 && shown.map((breakpoint, index) => (
        // The first frame is kept from one breakpoint to the next, and with it the scroll position.
        <Viewport key={index} breakpoint={breakpoint} scale={zoom === "fit" ? fit : zoom} isActive={breakpoint.id === chosen.id} isOneOfMany={shown.length > 1} />
      ))}
    </div>
  );
  const isLasting = error instanceof ApiError && !error.isTemporary;
  return (
    <div className="stage-room" ref={measured}>
      <ActionMenu trigger={stage} />
      {!isRendered && <div className="editor-notice">{error ? <Failed error={error} retry={editor.rendering.refresh} /> : <span role="status" aria-label="Loading"><Spinner /></span>}</div>}
      {isRendered && isLasting && <div className="stage-fault"><Notice tone="danger">The canvas is out of date. {messageOf(error)}</Notice></div>}
      {isRendered && <Blank />}
      <FloatingBar />
    </div>
  );
}

function Viewport({ breakpoint, scale, isActive, isOneOfMany }: { breakpoint: Breakpoint; scale: number; isActive: boolean; isOneOfMany: boolean }) {
  const editor = useEditor();
  const [surface, setSurface] = useState<Surface>();
  useEffect(() => {
    if (!surface) return;
    editor.surfaces.set(new Map(editor.surfaces.get()).set(breakpoint.id, surface));
    const stop = followPointer(editor, surface, breakpoint);
    return () => {
      stop();
      if (editor.typing.get()?.surface === surface) editor.typing.get()?.end();
      editor.surfaces.set(new Map([...editor.surfaces.get()].filter(([, other]) => other !== surface)));
    };
  }, [editor, surface, breakpoint.id]);

  return (
    <div className="viewport" style={{ width: breakpoint.width * scale }} data-active={(isActive && isOneOfMany) || undefined}>
      <p className="viewport-label truncate"><strong>{breakpoint.label}</strong> {breakpoint.width} px</p>
      <div className="viewport-page">
        <PageFrame rendering={editor.rendering} title={`The page at ${breakpoint.width} px`} width={breakpoint.width} scale={scale} onSurface={setSurface} />
        {surface && <Overlay surface={surface} scale={scale} isActive={isActive} />}
      </div>
    </div>
  );
}

function Blank() {
  const editor = useEditor();
  const { root, nodes, kind } = useDraftAfterPaint();
  const [isDragging, panel] = [useSyncExternalStore(editor.drag.subscribe, () => !!editor.drag.get()), useStore(editor.panel)];
  const hasContent = root.children.some((id) => [nodes.get(id)].some((child) => child && (isElement(child) || isWords(child))));
  if (hasContent || isDragging) return null;
  const builds = editor.can("site.structure.edit");
  const action = builds && panel !== "insert" && <Button variant="primary" icon={Plus} onClick={() => editor.panel.set("insert")}>Add a section</Button>;
  return (
    <div className="stage-blank">
      <Empty icon={LayoutTemplate} tone="accent" title={`This ${kind} is empty`} action={action}>
        {builds ? "Start from a ready section, paste some HTML, or ask an agent to build it." : "There is nothing to edit here yet."}
      </Empty>
    </div>
  );
}
