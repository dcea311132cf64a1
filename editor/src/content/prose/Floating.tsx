// A surface that hovers by a place in the text, and leaves the focus there.

import type { EditorView } from "prosemirror-view";
import { Popover } from "radix-ui";
import type { ReactNode } from "react";

interface FloatingProps {
  view: EditorView;
  from: number;
  to?: number;
  side: "top" | "bottom";
  align?: "start" | "center";
  label: string;
  className: string;
  children: ReactNode;
}

export function Floating({ view, from, to = from, label, className, children, ...placement }: FloatingProps) {
  function getBoundingClientRect() {
    if (view.isDestroyed || to > view.state.doc.content.size) return new DOMRect();
    const [start, end] = [view.coordsAtPos(from), view.coordsAtPos(to, -1)];
    const { left, right } = start.top === end.top ? { left: start.left, right: end.right } : view.dom.getBoundingClientRect();
    return new DOMRect(left, start.top, right - left, end.bottom - start.top);
  }
  const keepFocus = (event: Event) => event.preventDefault();
  return (
    <Popover.Root open>
      <Popover.Anchor virtualRef={{ current: { getBoundingClientRect } }} />
      <Popover.Portal>
        <Popover.Content
          className={`popup ${className}`}
          aria-label={label}
          sideOffset={8}
          collisionPadding={8}
          updatePositionStrategy="always"
          onOpenAutoFocus={keepFocus}
          onCloseAutoFocus={keepFocus}
          onMouseDown={(event) => event.target instanceof HTMLInputElement || event.preventDefault()}
          {...placement}
        >
          {children}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
