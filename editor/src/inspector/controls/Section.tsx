// A titled part of a panel that folds away, and stays as the user left it.

import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

interface SectionProps {
  title: string;
  startsClosed?: boolean;
  /** Beside the title, such as a count or a button. */
  aside?: ReactNode;
  children: ReactNode;
}

export function Section({ title, startsClosed, aside, children }: SectionProps) {
  const key = `daybook.section.${title}`;
  const [isOpen, setOpen] = useState(() => (localStorage.getItem(key) ?? String(!startsClosed)) === "true");
  function toggle() {
    localStorage.setItem(key, String(!isOpen));
    setOpen(!isOpen);
  }
  return (
    <div className="fold" role="group" aria-label={title}>
      <div className="fold-header">
        <h3 className="grow"><button type="button" aria-expanded={isOpen} onClick={toggle}><ChevronRight aria-hidden />{title}</button></h3>
        {aside}
      </div>
      {isOpen && <div className="fold-body">{children}</div>}
    </div>
  );
}
