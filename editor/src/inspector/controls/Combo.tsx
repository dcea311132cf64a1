// A field that takes any text and offers a list.

import { ChevronDown } from "lucide-react";
import { Popover } from "radix-ui";
import { type ComponentProps, type KeyboardEvent, type ReactNode, useId, useRef, useState } from "react";

import { useEditor } from "../../canvas";
import { perform } from "../../canvas/model/actions";
import { useField } from "../../kit";
import { type Save, useTyped } from "./typed";

export interface Suggestion {
  value: string;
  label?: string;
  detail?: string;
  lead?: ReactNode;
}

export interface ComboProps extends Omit<ComponentProps<"input">, "value" | "onChange" | "list"> {
  value: string;
  onSave: Save;
  suggestions?: () => Suggestion[];
  /** Shown above the suggestions. */
  heading?: ReactNode;
  /** Hears of the text, or the suggestion under the pointer, and of nothing once that is over. */
  onPreview?: (text?: string) => void;
  /** The text that an arrow key makes of the present one. */
  onStep?: (text: string, steps: number) => string | undefined;
  before?: ReactNode;
  after?: ReactNode;
  opensOnClick?: boolean;
  /** Leaving the field drops the text. Only Enter or a choice saves it. */
  needsEnter?: boolean;
}

const LISTED = 60;

export function Combo({ value, onSave, suggestions, heading, onPreview, onStep, before, after, opensOnClick, needsEnter, className = "", ...rest }: ComboProps) {
  const editor = useEditor();
  const isConfirmed = useRef(false);
  const typed = useTyped(value, (text, options) => (!needsEnter || isConfirmed.current) && onSave(text, options));
  const [isOpen, setOpen] = useState(false);
  const [active, setActive] = useState(-1);
  const [input, isStepping, id] = [useRef<HTMLInputElement>(null), useRef(false), useId()];
  const wanted = typed.isTyping ? typed.text.trim().toLowerCase() : "";
  const fits = ({ value, label }: Suggestion) => `${label ?? ""} ${value}`.toLowerCase().includes(wanted);
  const listed = isOpen ? (suggestions?.().filter(fits).slice(0, LISTED) ?? []) : [];
  const isListed = listed.length > 0;

  function finish(how: "save" | "drop", text?: string) {
    if (text !== undefined) typed.type(text);
    onPreview?.();
    isConfirmed.current = true;
    if (how === "save") typed.commit();
    else typed.cancel();
    isConfirmed.current = isStepping.current = false;
    setOpen(false);
    setActive(-1);
  }

  function point(index: number) {
    setActive(index);
    onPreview?.(listed[index]?.value);
    document.getElementById(`${id}-${index}`)?.scrollIntoView({ block: "nearest" });
  }

  function onKeyDown(event: KeyboardEvent) {
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (event.nativeEvent.isComposing) return;
    const undoes = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z" && !typed.isTyping;
    if (undoes) perform(editor, event.shiftKey ? "redo" : "undo");
    else if (event.key === "Enter") finish("save", listed[active]?.value);
    else if (event.key === "Escape") finish("drop");
    else if (!direction) return;
    else if (isListed && (active >= 0 || !onStep || wanted)) point((Math.max(active, direction > 0 ? 0 : -1) - direction + listed.length) % listed.length);
    else {
      const next = event.altKey ? undefined : onStep?.(typed.text, direction * (event.shiftKey ? 10 : 1));
      setOpen(next === undefined);
      if (next === undefined) setActive(0);
      else {
        isStepping.current = true;
        typed.type(next);
        onPreview?.(next);
      }
    }
    event.preventDefault();
  }

  return (
    <div className={`combo ${className}`} data-refused={typed.isRefused || undefined}>
      {before}
      <input
        ref={input}
        role={suggestions && "combobox"}
        aria-expanded={suggestions && isListed}
        aria-controls={isListed ? id : undefined}
        aria-activedescendant={listed[active] && `${id}-${active}`}
        autoComplete="off"
        spellCheck={false}
        {...useField()}
        aria-invalid={typed.isRefused || undefined}
        value={typed.text}
        onChange={({ target }) => {
          typed.type(target.value);
          onPreview?.(target.value);
          setOpen(!onStep || /^[a-z-]/i.test(target.value));
          setActive(-1);
        }}
        onFocus={({ target }) => target.select()}
        onClick={({ currentTarget }) => {
          currentTarget.focus();
          if (opensOnClick) setOpen(true);
        }}
        onBlur={() => {
          finish(needsEnter ? "drop" : "save");
          if (onPreview || typed.isRefused) typed.cancel();
        }}
        onKeyDown={onKeyDown}
        onKeyUp={({ key }) => isStepping.current && key.startsWith("Arrow") && finish("save")}
        {...rest}
      />
      {suggestions && !opensOnClick && !rest.disabled && (
        <span
          className="combo-more"
          aria-hidden
          onPointerDown={(event) => {
            event.preventDefault();
            input.current?.focus();
            setOpen(!isOpen);
          }}
        >
          <ChevronDown />
        </span>
      )}
      {after}
      {isListed && (
        <Popover.Root open>
          <Popover.Anchor className="combo-anchor" />
          <Popover.Portal>
            <Popover.Content className="popup combo-list" role="presentation" align="end" sideOffset={4} collisionPadding={8} onOpenAutoFocus={keepFocus} onCloseAutoFocus={keepFocus} onMouseDown={keepFocus}>
              {heading}
              <div id={id} role="listbox" aria-label="Suggestions" onPointerLeave={() => point(-1)}>
                {listed.map(({ value, label, detail, lead }, index) => (
                  <div key={value} id={`${id}-${index}`} role="option" className="menu-item" aria-selected={index === active} data-selected={index === active} onPointerMove={() => index !== active && point(index)} onClick={() => finish("save", value)}>
                    {lead}
                    <span className="grow truncate">{label ?? value}</span>
                    {detail && <span className="faint truncate">{detail}</span>}
                  </div>
                ))}
              </div>
            </Popover.Content>
          </Popover.Portal>
        </Popover.Root>
      )}
    </div>
  );
}

const keepFocus = (event: { preventDefault: () => void }) => event.preventDefault();
