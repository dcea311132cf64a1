// The spacing box: margin around padding. Drag a side to change it, with Alt for both sides or Shift for all four.

import type { PointerEvent } from "react";

import { startScrub } from "../controls/scrub";
import { SIDES } from "../css/longhands";
import { ValueInput } from "./properties";
import { useStyling } from "./styling";

const OUTWARDS = { top: [0, -1], right: [1, 0], bottom: [0, 1], left: [-1, 0] } as const;

function Sides({ box }: { box: "margin" | "padding" }) {
  const styling = useStyling();
  return SIDES.map((side, index) => {
    const property = `${box}-${side}`;
    const spread = ({ shiftKey, altKey }: MouseEvent) => SIDES.filter((other, at) => shiftKey || other === side || (altKey && at % 2 === index % 2)).map((other) => `${box}-${other}`);
    const scrub = (event: PointerEvent) => startScrub(event, styling, { property, towards: OUTWARDS[side], spread });
    // The number can be dragged too, until a click has put the caret into it.
    const pressNumber = (event: PointerEvent) => {
      if (event.currentTarget === document.activeElement) return;
      event.preventDefault();
      scrub(event);
    };
    return (
      <div key={side} className="spacing-side" data-side={side}>
        <i onPointerDown={scrub} />
        <ValueInput property={property} name={`${box === "margin" ? "Margin" : "Padding"} ${side}`} tokens="space" offers={box === "margin" ? "0 auto" : "0"} steps short opensOnClick onPointerDown={pressNumber} />
      </div>
    );
  });
}

export function Spacing() {
  return (
    <div className="spacing" data-box="margin">
      <Sides box="margin" />
      <span aria-hidden>Margin</span>
      <div className="spacing" data-box="padding">
        <Sides box="padding" />
        <span aria-hidden>Padding</span>
      </div>
    </div>
  );
}
