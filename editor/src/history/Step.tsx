// One event on a rail of events. The rail is one stop for Tab, and the arrow keys move along it.

import type { LucideIcon } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";

import { exactTime, type Tone } from "../kit";

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

const clockTime = (at: string) => CLOCK.format(new Date(at));

function moveAlong(event: KeyboardEvent<HTMLElement>) {
  const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!by) return;
  event.preventDefault();
  const steps = [...document.querySelectorAll<HTMLElement>(".bench-scroll .step")];
  const next = steps[steps.indexOf(event.currentTarget) + by];
  next?.focus();
  next?.click();
}

interface StepProps {
  at: string;
  tone: Tone;
  /** In place of the dot. */
  icon?: LucideIcon;
  isCurrent: boolean;
  onSelect: () => void;
  children: ReactNode;
}

export function Step({ at, tone, icon: Icon, isCurrent, onSelect, children }: StepProps) {
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => {
    // Only the list scrolls: on a phone, the page around it holds the slider that is being dragged.
    const list = item.current?.closest(".bench-scroll");
    if (!isCurrent || !item.current || !list) return;
    const [box, view] = [item.current.getBoundingClientRect(), list.getBoundingClientRect()];
    if (box.top < view.top + 32 || box.bottom > view.bottom) list.scrollBy(0, box.top - view.top - view.height / 2);
  }, [isCurrent]);
  return (
    <li ref={item}>
      <button type="button" className="step" data-tone={tone} aria-current={isCurrent || undefined} tabIndex={isCurrent ? 0 : -1} onClick={onSelect} onKeyDown={moveAlong}>
        <span className="step-mark">{Icon ? <Icon aria-hidden /> : <i />}</span>
        <span className="step-text">{children}</span>
        <time dateTime={at} title={exactTime(at)}>{clockTime(at)}</time>
      </button>
    </li>
  );
}
