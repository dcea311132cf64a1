// What a drag looks like: a label at the pointer, and a line where the thing would land.

import { Ban } from "lucide-react";

import { useStore } from "../../kit/store";
import { useEditor } from "../model/editor";
import { nameOf } from "../model/naming";

const placed = ({ x, y, width, height }: DOMRect) => ({ translate: `${x}px ${y}px`, width, height });

export function DragLayer() {
  const drag = useStore(useEditor().drag);
  if (!drag) return null;
  const { cargo, at, drop } = drag;
  return (
    <div className="drag-layer" aria-hidden>
      {drop?.holder && <div className="drop-holder" data-whole={!drop.line || undefined} style={placed(drop.holder)} />}
      {drop?.line && <div className="drop-line" style={placed(drop.line)} />}
      <div className="drag-label" style={{ translate: `${at.x + 14}px ${at.y + 14}px` }}>
        {!drop && <Ban />}
        {cargo.label}
        {drop && <span>in {nameOf(drop.place.parent)}</span>}
      </div>
    </div>
  );
}
