// The frame of a side panel: a heading with its actions, then content that scrolls.

import type { ReactNode } from "react";

interface PanelProps {
  title: string;
  actions?: ReactNode;
  /** Stays in view above the content, as a search box should. */
  top?: ReactNode;
  children: ReactNode;
}

export function Panel({ title, actions, top, children }: PanelProps) {
  return (
    <>
      <div className="panel-header">
        <h2 className="grow">{title}</h2>
        {actions}
      </div>
      {top && <div className="panel-top">{top}</div>}
      <div className="panel-body">{children}</div>
    </>
  );
}
