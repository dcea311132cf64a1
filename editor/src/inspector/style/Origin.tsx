// A property's label. Its colour says where the value comes from, a click says more, and a drag changes a number.

import { CornerDownRight, RotateCcw, Zap } from "lucide-react";
import { Popover } from "radix-ui";
import { useRef, useState } from "react";

import { Button } from "../../kit";
import { startScrub } from "../controls/scrub";
import type { Claim } from "../css/cascade";
import type { Rule } from "../css/rules";
import { isSame } from "../css/syntax";
import { isInline, type Styling, useReading, useStyling } from "./styling";

/** "Tablet", or else the rule's at-rules as written. */
export function conditionsOf({ scene }: Styling, { conditions }: Rule): string {
  return conditions.map(({ name, prelude }) => scene.breakpoints.find(({ mediaQuery }) => isSame(mediaQuery ?? "", prelude))?.label ?? `@${name} ${prelude}`).join(" · ");
}

function Source({ claim: { rule } }: { claim: Claim }) {
  const styling = useStyling();
  const { breakpoints, target } = styling.scene;
  const at = conditionsOf(styling, rule) || (target.breakpoint.mediaQuery && breakpoints[0]?.label);
  return <><code>{rule.selector}</code>{at && ` at ${at}`}</>;
}

export function OriginNote({ property }: { property: string }) {
  const { origin, own, winner, from, computed } = useReading(property);
  return (
    <div className="origin-note" data-origin={origin}>
      <strong className="mono">{property}</strong>
      <p>
        {origin === "default" && `No rule sets it${computed ? `, so it is ${computed}` : ""}.`}
        {origin === "here" && <>Set here{own && <>, on <Source claim={own} /></>}{own?.declaration.important && ", as !important"}.</>}
        {origin === "overridden" && winner && <>Set here, but <Source claim={winner} /> overrides it with {winner.value || computed}.</>}
        {origin === "elsewhere" && winner && <>From <Source claim={winner} />.</>}
        {origin === "inherited" && winner && <>Inherited from the {from?.localName}, which has it from <Source claim={winner} />.</>}
      </p>
    </div>
  );
}

/** Moves the target to a rule, and the canvas to its breakpoint. */
export function editRule({ scene }: Styling, { selector, conditions: [condition] }: Rule) {
  const breakpoint = scene.breakpoints.find(({ mediaQuery }) => isSame(mediaQuery ?? "", condition?.prelude));
  scene.choose(selector);
  if (breakpoint && breakpoint.id !== scene.target.breakpoint.id) scene.editor.showBreakpoint(breakpoint);
}

function OriginActions({ property, onDone }: { property: string; onDone: () => void }) {
  const styling = useStyling();
  const { origin, value, own, winner } = useReading(property);
  const act = (action: () => void) => () => [action(), onDone()];
  return (
    <div className="row wrap origin-actions">
      {own && <Button size="sm" icon={RotateCcw} onClick={act(() => styling.set({ [property]: "" }))}>Reset</Button>}
      {origin === "overridden" && !own?.declaration.important && <Button size="sm" icon={Zap} onClick={act(() => styling.set({ [property]: `${value} !important` }))}>Make it win</Button>}
      {winner && !isInline(winner) && (origin === "overridden" || origin === "elsewhere") && <Button size="sm" icon={CornerDownRight} onClick={act(() => editRule(styling, winner.rule))}>Edit that rule</Button>}
    </div>
  );
}

const SPOKEN = { here: "set here", overridden: "overridden", elsewhere: "from another rule", inherited: "inherited", default: "not set" };

export function OriginLabel({ property, label, name = label, scrubs }: { property: string; label: string; name?: string; scrubs?: boolean }) {
  const styling = useStyling();
  const { origin, own } = useReading(property);
  const [isOpen, setOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  function close() {
    setOpen(false);
    button.current?.focus();
  }
  // Dozens of labels are drawn for each selection, so the popover exists only while it is open.
  return (
    <>
      <button
        ref={button}
        type="button"
        className="origin"
        data-origin={origin}
        data-scrubs={scrubs || undefined}
        aria-label={`${name}: ${SPOKEN[origin]}`}
        aria-haspopup="dialog"
        aria-expanded={isOpen}
        onPointerDown={(event) => scrubs && startScrub(event, styling, { property })}
        onClick={({ altKey }) => (altKey && own ? styling.set({ [property]: "" }) : setOpen(!isOpen))}
      >
        <span>{label}</span>
      </button>
      {isOpen && (
        <Popover.Root open onOpenChange={setOpen}>
          <Popover.Anchor className="combo-anchor" />
          <Popover.Portal>
            <Popover.Content
              className="popup popover"
              aria-label={`Where ${property} comes from`}
              align="start"
              sideOffset={4}
              collisionPadding={8}
              onEscapeKeyDown={close}
              onInteractOutside={(event) => button.current?.contains(event.target as Node) && event.preventDefault()}
            >
              <OriginNote property={property} />
              <OriginActions property={property} onDone={close} />
            </Popover.Content>
          </Popover.Portal>
        </Popover.Root>
      )}
    </>
  );
}
