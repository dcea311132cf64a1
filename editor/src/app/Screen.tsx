// The layout of a screen inside the frame: a heading with its actions, then its content.

import { type ReactNode, useEffect } from "react";

import { useSession } from "../data";

export function useTitle(title: string) {
  const { site } = useSession();
  useEffect(() => void (document.title = `${title} · ${site.name}`), [title, site.name]);
}

interface ScreenProps {
  title: string;
  /** Shown in place of the title, which still names the browser's tab. */
  heading?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  /** `narrow` suits forms. `full` also fills the height, for content that scrolls by itself. */
  width?: "narrow" | "normal" | "full";
  children: ReactNode;
}

export function Screen({ title, heading, description, actions, width = "normal", children }: ScreenProps) {
  useTitle(title);
  return (
    <div className="screen" data-width={width}>
      <div className="screen-header">
        <div className="screen-heading">
          <h1>{heading ?? title}</h1>
          {description && <p>{description}</p>}
        </div>
        {actions && <div className="row wrap">{actions}</div>}
      </div>
      {children}
    </div>
  );
}
