// Dragging a number. Each move is previewed, letting go saves once, and Escape takes it back.

import type { PointerEvent as ReactPointerEvent } from "react";

import { stepped } from "../css/values";
import type { Values } from "../style/previews";
import type { Styling } from "../style/styling";

const SLACK_PX = 3;

interface Scrub {
  property: string;
  /** The direction in which the value grows. */
  towards?: readonly [x: number, y: number];
  /** The properties that take the value, given the keys held. Without it, Shift makes the steps larger. */
  spread?: (keys: PointerEvent) => string[];
}

export function startScrub(start: ReactPointerEvent<Element>, styling: Styling, { property, towards: [x, y] = [1, 0], spread }: Scrub) {
  if (start.button !== 0) return;
  const { value, computed } = styling.read(property);
  const from = styling.previews.valueOf(styling.place, property) ?? value;
  const [handle, baseSeq, abort] = [start.currentTarget, styling.scene.editor.seq, new AbortController()];
  const options = { signal: abort.signal, capture: true };
  let values: Values | undefined;

  function move(event: PointerEvent) {
    const distance = (event.clientX - start.clientX) * x + (event.clientY - start.clientY) * y;
    if (!values && Math.abs(distance) < SLACK_PX) return;
    const isPixels = !/\d(r?em|%|fr)$|^[\d.]+$/.test(from || computed) || from === "0";
    const next = stepped(property, from, computed, Math.round(distance / (isPixels ? 1 : 4)) * (event.shiftKey && !spread ? 10 : 1));
    values = Object.fromEntries((spread?.(event) ?? [property]).map((name) => [name, next]));
    styling.preview(values);
  }

  function end(saves: boolean) {
    abort.abort();
    if (!values) return;
    // The click that ends a drag is not one.
    const swallow = (click: Event) => click.stopPropagation();
    addEventListener("click", swallow, { capture: true, signal: AbortSignal.timeout(50), once: true });
    if (saves) styling.set(values, { baseSeq });
    else styling.preview();
  }

  handle.setPointerCapture(start.pointerId);
  addEventListener("pointermove", move, options);
  addEventListener("pointerup", () => end(true), options);
  addEventListener("pointercancel", () => end(false), options);
  addEventListener("keydown", (event) => event.key === "Escape" && (event.stopPropagation(), end(false)), options);
}
