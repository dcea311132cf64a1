// Dragging an element or a new block, from the canvas or a panel to either. Points are in the editor's viewport.

import type { Editor } from "../model/editor";
import type { Place } from "../model/places";
import { canvasDrop } from "./drop";
import type { Point } from "./surface";

export interface Cargo {
  label: string;
  tag: string;
  /** The node, if it is in the page already. */
  nodeId?: string;
  /** It goes between the page's sections. */
  isSection?: boolean;
  land: (place: Place) => void;
}

export interface Drop {
  place: Place;
  line?: DOMRect;
  /** The element that would hold it. */
  holder?: DOMRect;
}

export interface Drag {
  cargo: Cargo;
  at: Point;
  drop?: Drop;
}

export interface DropZone {
  dropAt: (cargo: Cargo, at: Point) => Drop | undefined;
  /** Where it is on the screen, and how to scroll it while a drag is held near its edge. */
  box: () => DOMRect;
  scrollBy: (top: number) => void;
}

/** Besides the canvas. */
export const dropZones = new Set<DropZone>();

const START_PX = 5;
const EDGE_PX = 40;

/** Follows a pressed pointer. It becomes a drag once it has moved a little, and stays a click otherwise. */
export function watchDrag(editor: Editor, press: PointerEvent, cargo: Cargo, toOuter = (point: Point) => point) {
  if (press.button !== 0 || press.pointerType === "touch") return;
  const owner = (press.target as Element).ownerDocument;
  const pointOf = ({ clientX, clientY }: PointerEvent) => toOuter({ x: clientX, y: clientY });
  const start = pointOf(press);
  const abort = new AbortController();
  const options = { signal: abort.signal, capture: true };
  const zones = () => [...dropZones, ...[...editor.surfaces.get().values()].map((surface) => canvasDrop(editor, surface))];

  function aim(at: Point) {
    const drop = zones().reduce<Drop | undefined>((found, zone) => found ?? zone.dropAt(cargo, at), undefined);
    editor.drag.set({ cargo, at, drop });
  }

  function scrollAtEdges() {
    const at = editor.drag.get()?.at;
    if (!at || abort.signal.aborted) return;
    for (const zone of zones()) {
      const { left, right, top, bottom } = zone.box();
      const depth = Math.max(0, at.y - bottom + EDGE_PX) - Math.max(0, top + EDGE_PX - at.y);
      if (at.x < left || at.x > right || depth === 0) continue;
      zone.scrollBy(Math.max(-EDGE_PX, Math.min(EDGE_PX, depth)) / 2);
      aim(at);
    }
    requestAnimationFrame(scrollAtEdges);
  }

  function finish(lands: boolean) {
    const place = editor.drag.get()?.drop?.place;
    abort.abort();
    editor.drag.set(undefined);
    if (lands && place) cargo.land(place);
  }

  owner.addEventListener("pointermove", (event) => {
    const at = pointOf(event);
    if (event.buttons === 0) return finish(false);
    if (!editor.drag.get()) {
      if (Math.hypot(at.x - start.x, at.y - start.y) < START_PX) return;
      // Otherwise the frames would take the pointer as it passes over them, and the source would get a click.
      owner.documentElement.setPointerCapture(event.pointerId);
      editor.hovered.set(undefined);
      requestAnimationFrame(scrollAtEdges);
    }
    aim(at);
  }, options);
  owner.addEventListener("pointerup", () => finish(true), options);
  owner.addEventListener("pointercancel", () => finish(false), options);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    finish(false);
  }, options);
}
